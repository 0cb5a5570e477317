-- When did a task lose its CPU, for how long, and to whom?
--
-- Needs:   sched:sched_switch, and the events of interrupts and wakeups.
-- Columns: start_ns, end_ns, cpu, tid, duration_ns, cause_class, cause, cause_tid, cause_ns, comm, pid, is_cut.
--          With -S: tid, comm, cause_class, cause, cause_tid, count, total_ns, max_ns, max_start_ns, clean_ns,
--          clean_start_ns, pid.
--
-- An interruption is an unbroken time in which a task is interrupted or runnable. Its cause is whoever held the CPU for
-- most of it, which is cause_ns. is_cut is 1 if it may go on beyond the window or the trace, or in unknown time.

--: summary Every time that a task lost its CPU to an interrupt or another task
--: example -n myloop -S trace.dat
--: order 84
--: takes name pid tid
--: option -S --summary "totals by cause, and the longest clean stretch"
--: option --over DURATION duration "only interruptions longer than this"
--: option -T --top N count "only the first N rows; with -S, N tasks, and in text 10"
--: needs clock switches
--: sort time start_ns
--: sort duration duration_ns DESC
--: sort max duration_ns DESC

--: include parts/need-states
--: include tasks/holders

--: setup
CREATE TEMP TABLE found AS
SELECT start_ns, end_ns, cpu, end_ns - start_ns AS duration_ns, task, is_clean, is_cut, kind, holder, holder_ns
FROM selection AS w CROSS JOIN _interruptions((
  SELECT json_group_array(id) FROM tasks WHERE tid > 0 AND name_matches(comm, tid) AND task_matches(pid, tid)), 1)
WHERE is_clean OR (end_ns - start_ns > coalesce(:over, 0) AND (w.all_cpus OR cpu IN selected_cpus));

CREATE TEMP VIEW listed AS
SELECT f.*, t.tid, t.pid, t.comm, cause_class, cause, cause_tid,
  printf('%s%s', CASE cause_class WHEN 'task' THEN coalesce(cause, '[unknown]') WHEN 'crowd' THEN cause
    WHEN 'throttled' THEN printf('throttled (%s)', cause)
    ELSE cause_class || coalesce(' ' || cause, '') END, ' (tid ' || cause_tid || ')') AS words
FROM found AS f CROSS JOIN tasks AS t ON t.id = task CROSS JOIN holders AS h ON h.kind = f.kind AND h.holder IS f.holder
WHERE NOT is_clean;

--: [!summary] rows
--: head "              Start   CPU  Task                          Lost  To\n"
--: row "{start_ns:19s9}  {cpu:4}  {_task:-20}  {duration_ns:12auto}  {_words}\n"
SELECT start_ns, end_ns, cpu, tid, duration_ns, cause_class, cause, cause_tid, holder_ns AS cause_ns, comm, pid, is_cut,
  printf('%s[%d]', comm, tid) AS _task,
  words || iif(holder_ns < duration_ns, printf(', for %d%% of it', 100.0 * holder_ns / duration_ns), '') AS _words
FROM listed ORDER BY /*sort*/ start_ns /*end*/, start_ns, tid LIMIT coalesce(:top, -1);

--: [summary] setup
CREATE TEMP TABLE causes AS
SELECT task, cause_class, cause, cause_tid, words, count(*) AS count, sum(duration_ns) AS total_ns,
  max(duration_ns) AS max_ns, start_ns AS max_start_ns
FROM listed GROUP BY task, cause_class, cause, cause_tid;

-- A task that was never interrupted has one row, with no cause.
CREATE TEMP TABLE victims AS
SELECT row_number() OVER (ORDER BY sum(lost_ns) DESC, tid, task) AS rank, task, tid, pid, comm, sum(times) AS times,
  sum(lost_ns) AS lost_ns, max(worst_ns) AS worst_ns, max(clean_ns) AS clean_ns, max(clean_start_ns) AS clean_start_ns
FROM (
  SELECT task, count AS times, total_ns AS lost_ns, max_ns AS worst_ns, NULL AS clean_ns, NULL AS clean_start_ns
  FROM causes
  UNION ALL
  SELECT task, 0, 0, NULL, duration_ns, start_ns FROM found WHERE is_clean
) CROSS JOIN tasks ON id = task GROUP BY task;

--: [summary] rows
--: group _rank "\n{_title}\n  {_clean}\n\n         Total     Count       Longest               From  Lost to\n"
--: row "  {total_ns:12auto}  {count:8}  {max_ns:12auto}  {_start:17}  {_words}\n"
--: foot "\n"
SELECT tid, comm, cause_class, cause, cause_tid, coalesce(count, 0) AS count, coalesce(total_ns, 0) AS total_ns, max_ns,
  max_start_ns, clean_ns, clean_start_ns, pid, rank AS _rank,
  printf('%s (tid %d) lost its CPU %d time%s%s%s', coalesce(comm, '[unknown]'), tid, times, iif(times = 1, '', 's'),
    ' for over ' || format_duration(:over),
    ', for ' || format_duration(lost_ns) || ' in all and ' || format_duration(worst_ns) || ' at worst') AS _title,
  coalesce('Its longest clean stretch is ' || format_duration(clean_ns) || ', from ' || format_time(clean_start_ns),
    'It never ran') || '.' AS _clean,
  coalesce(format_time(max_start_ns), '') AS _start, coalesce(words, 'nothing') AS _words
FROM victims LEFT JOIN (SELECT *, max_ns AS duration_ns, max_start_ns AS start_ns FROM causes) USING (task)
WHERE rank <= coalesce(:top, iif(:text, 10, rank))
ORDER BY rank, /*sort*/ total_ns DESC /*end*/, cause_class, cause, cause_tid;

--: [summary] note
SELECT printf('%d more task%s; --top %d shows all', count(*) - 10, iif(count(*) = 11, '', 's'), count(*))
FROM victims WHERE :text AND :top IS NULL GROUP BY 'all' HAVING count(*) > 10;

--: note
SELECT printf('%d interruption%s may be longer than shown, since the window or the trace does not show all', n,
  iif(n = 1, '', 's'))
FROM (SELECT count(*) AS n FROM found WHERE is_cut) WHERE n;

--: include tasks/state-notes

--: headline
SELECT 'Longest interruption', max(duration_ns), 'ns', 100000, words FROM listed;

-- How long did each task wait for a CPU, after a wakeup or a preemption?
--
-- Needs:   sched:sched_switch, and sched:sched_waking or sched:sched_wakeup for delays after a sleep.
-- Columns: tid, comm, runtime_ns, count, avg_ns, max_ns, max_start_ns, max_end_ns, total_ns, pid.
--          With --by cgroup, `cgroup` comes first, and tid, comm and pid are those of the longest delay.
--
-- As in perf, a task's runtime is what the scheduler charged it (charge_totals). Where the trace
-- has no such events for the task, it is the sum of its slices. Text merges tasks of one name.
-- With --interval, that choice is made once: :charged_tasks lists those charged in any interval.

--: summary How long each task waited for a CPU
--: example -s max trace.dat
--: order 80
--: takes name pid tid interval
--: option --by task|cgroup "one row for each of these; task by default"
--: option --pids "in text, keep tasks of one name apart, as CSV and JSON always do"
--: instead -p "type --pids. Here -p takes the ids of processes"
--: instead --CPU "type -C or --cpu"
--: instead -H --histogram "draw the delays with: kwork-analyze hist -k task --delay --merge"
--: instead --hist-mode "draw the delays, in log2 buckets, with: kwork-analyze hist -k task --delay --merge"
--: needs clock switches
--: sort avg avg_ns DESC
--: sort max max_ns DESC
--: sort count count DESC
--: sort switch count DESC
--: sort runtime runtime_ns DESC
--: sort tid tid
--: sort pid tid

--: include parts/need-slices

--: setup
CREATE TEMP TABLE task_delays AS
SELECT task, t.tid, t.pid, t.comm, coalesce(sum(charged_ns), sum(sliced_ns)) AS runtime_ns,
  sum(count) AS count, sum(total_ns) AS total_ns, peak_ns AS max_ns,
  min(max_start_ns) FILTER (WHERE max_ns = peak_ns) AS max_start_ns
FROM (
  SELECT *, max(max_ns) OVER (PARTITION BY task) AS peak_ns FROM (
    SELECT task, count, total_ns, max_ns, max_start_ns, NULL AS charged_ns, NULL AS sliced_ns FROM wait_totals
    UNION ALL
    SELECT task, 0, 0, NULL, NULL, total_ns, NULL FROM charge_totals
    UNION ALL
    SELECT value, 0, 0, NULL, NULL, 0, NULL FROM json_each(:charged_tasks)
    UNION ALL
    SELECT task, 0, 0, NULL, NULL, NULL, total_ns FROM slice_totals
    WHERE count > 0 AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'lacks_switch_ins' AND value))
) JOIN tasks AS t ON t.id = task
WHERE t.tid > 0 GROUP BY task;

--: [by=cgroup] include tasks/cgroups

--: rows
--: [!by=cgroup] head "\n \R138\n  Task                    |"
--: [by=cgroup] head "\n \R138\n  Longest delay's task    |"
--: head "    Runtime     |  Count   |    Avg delay    |    Max delay    |"
--: head "      Max delay start  |     Max delay end     |"
--: [by=cgroup] head " Cgroup"
--: head "\n \R138\n"
--: row "  {_label:-23} | {runtime_ns:14auto} | {count:8} | {avg_ns:15auto} | {max_ns:15auto} | {max_start_ns:19s} s |"
--: row " {max_end_ns:19s} s |"
--: [by=cgroup] row " {_cgroup}"
--: row "\n"
--: [by=cgroup] begin
WITH stays AS (
  SELECT m.*, max(start_ns, from_ns) AS first_ns, min(end_ns - 1, to_ns) AS last_ns, all_cpus,
    task IN (SELECT task FROM charge_totals UNION ALL SELECT value FROM json_each(:charged_tasks)) AS is_charged,
    coalesce(:first_interval_ns, from_ns) AS earliest_ns
  FROM selection, movers AS m
), chosen AS (
  SELECT cgroup, task, runtime_ns, count, total_ns, max_ns, max_start_ns FROM task_delays JOIN settled USING (task)
  UNION ALL
  -- A delay belongs to the cgroup in which it ends.
  SELECT cgroup, task, NULL, 1, duration_ns, duration_ns, time_ns FROM stays JOIN wait_facts USING (task)
  WHERE time_ns >= earliest_ns AND time_ns + duration_ns BETWEEN first_ns AND last_ns
    AND (all_cpus OR cpu IN selected_cpus)
  UNION ALL
  SELECT cgroup, task, runtime_ns, 0, 0, NULL, NULL FROM stays JOIN charge_facts USING (task)
  WHERE time_ns BETWEEN first_ns AND last_ns AND (all_cpus OR cpu IN selected_cpus)
  UNION ALL
  SELECT cgroup, m.task, min(s.end_ns, m.end_ns, to_ns) - max(s.start_ns, first_ns), 0, 0, NULL, NULL
  FROM selection, stays AS m JOIN slices AS s ON s.task = m.task AND s.start_ns < m.end_ns AND s.end_ns > first_ns
  WHERE NOT is_charged AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'lacks_switch_ins' AND value)
), sums AS (
  -- With one max(), SQLite takes the bare columns from a row that has the maximum.
  SELECT cgroup, task, wide_sum(runtime_ns) AS runtime_ns, sum(count) AS count,
    CAST(wide_sum(total_ns) / sum(count) AS INTEGER) AS avg_ns, max(max_ns) AS max_ns, max_start_ns,
    wide_sum(total_ns) AS total_ns
  FROM chosen GROUP BY cgroup
  HAVING sum(count) > 0 OR :first_interval_ns NOT NULL AND NOT :text AND wide_sum(runtime_ns) > 0
)
SELECT cgroup, tid, comm, runtime_ns, count, avg_ns, max_ns, max_start_ns, max_start_ns + max_ns AS max_end_ns,
  total_ns, pid, printf('%s:%d', comm, tid) AS _label, coalesce(cgroup, 'unknown') AS _cgroup
FROM sums JOIN tasks ON id = task
--: [!by=cgroup] begin
WITH chosen AS (
  SELECT *, iif(:text AND :pids IS NULL, coalesce(comm, task), task) AS key FROM task_delays
  WHERE name_matches(comm, tid) AND task_matches(pid, tid)
), sums AS (
  SELECT min(tid) AS tid, comm, wide_sum(runtime_ns) AS runtime_ns, sum(count) AS count,
    CAST(wide_sum(total_ns) / sum(count) AS INTEGER) AS avg_ns, peak_ns AS max_ns,
    min(max_start_ns) FILTER (WHERE max_ns = peak_ns) AS max_start_ns, wide_sum(total_ns) AS total_ns,
    min(pid) AS pid, count(*) AS tasks
  FROM (SELECT *, max(max_ns) OVER (PARTITION BY key) AS peak_ns FROM chosen)
  -- A task may run through an interval without a delay, and the runtimes of a series must add up.
  GROUP BY key HAVING sum(count) > 0 OR :first_interval_ns NOT NULL AND NOT :text AND wide_sum(runtime_ns) > 0
)
SELECT tid, comm, runtime_ns, count, avg_ns, max_ns, max_start_ns, max_start_ns + max_ns AS max_end_ns,
  total_ns, pid, printf(iif(tasks > 1, '%s:(%d)', '%s:%d'), comm, iif(tasks > 1, tasks, tid)) AS _label
FROM sums
--: end
ORDER BY /*sort*/ avg_ns DESC, max_ns DESC, count DESC, runtime_ns DESC /*end*/, tid, max_start_ns;

--: text
--: row " \R138\n  TOTAL:                  | {runtime_ns:14auto} | {count:8} |\n \R54\n\n"
SELECT iif(count(*), wide_sum(runtime_ns), 0) AS runtime_ns, coalesce(sum(count), 0) AS count FROM task_delays
WHERE name_matches(comm, tid) AND task_matches(pid, tid);

--: include runs/pasted-window

--: note
SELECT printf('left out for crossing an edge of --time: %d delay%s%s', n, iif(n = 1, '', 's'),
  (SELECT advice FROM pasted_window))
FROM (SELECT total(crossed) AS n FROM wait_totals) WHERE n
UNION ALL
SELECT printf('left out because the trace does not show their end: %d delay%s; explain tells if one was long', n,
  iif(n = 1, '', 's'))
FROM (SELECT total(incomplete) AS n FROM wait_totals) WHERE n
UNION ALL
SELECT 'the trace has no sched:sched_stat_runtime events, so runtime is the sum of whole stays on a CPU; '
  || 'top also counts the first and the last'
WHERE NOT EXISTS (SELECT 1 FROM charge_totals)
  AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'lacks_switch_ins' AND value);

--: include parts/switch-in-note
--: include parts/wakeup-note
--: include parts/task-notes

--: headline
SELECT 'Mean wait for a CPU', wide_sum(total_ns) / sum(count), 'ns', 100000, NULL FROM reported
UNION ALL
SELECT 'Longest wait', max(max_ns), 'ns', 1000000, comm FROM reported;

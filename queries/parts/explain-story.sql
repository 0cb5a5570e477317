-- Puts each explained wait into words, as the lines of the table story.

--: setup
CREATE TEMP VIEW source_words AS
SELECT id, class, name, num,
  CASE WHEN name IS NULL AND num IS NULL THEN iif(class = 'irq', 'an interrupt', 'a ' || class) || ' that the trace does not name'
    WHEN class = 'irq' THEN printf('irq %d', num) || coalesce(' (' || name || ')', '')
    WHEN class = 'vector' THEN 'interrupt ' || coalesce(name, num)
    WHEN class = 'workqueue' THEN 'work item ' || name
    WHEN class = 'nmi' THEN 'NMI handler ' || name
    WHEN name GLOB class || '_*' THEN name
    ELSE class || ' ' || coalesce(name, num) END AS words
FROM sources;

CREATE TEMP VIEW task_words AS
SELECT id, CASE WHEN tid > 0 THEN printf('%s (tid %d)', coalesce(comm, 'a task'), tid) END AS words, tid FROM tasks;

CREATE TEMP TABLE cause_words AS
SELECT c.rank, c.timer_late, c.ns, c.class, c.name, c.num, c.task,
  CASE c.class
    WHEN 'task' THEN printf('%s (tid %d%s)%s', coalesce(c.name, 'a task'), c.tid, ', ' || format_priority(c.prio),
      CASE WHEN c.task <> e.task THEN '' WHEN e.class = 'task' THEN ', the task itself'
        WHEN e.class = 'workqueue' THEN ', its worker' ELSE '' END)
    WHEN 'idle' THEN 'idle'
    WHEN 'unknown' THEN 'unknown' || iif(e.ending = 'gap' OR EXISTS (
      SELECT 1 FROM legs AS l, gaps AS g
      WHERE l.rank = c.rank AND g.cause <> 'throttled' AND coalesce(g.cpu, l.cpu) = l.cpu
        AND g.end_ns > l.start_ns AND g.start_ns < l.end_ns), ' (events were lost)', '')
    ELSE (SELECT words FROM source_words AS s WHERE s.class = c.class AND s.name IS c.name AND s.num IS c.num) END AS words,
  row_number() OVER (PARTITION BY c.rank, c.timer_late ORDER BY c.ns DESC, c.class, c.name, c.num, c.task) AS place,
  count(*) OVER (PARTITION BY c.rank, c.timer_late) AS places
FROM causes AS c JOIN explained AS e USING (rank) WHERE c.ns;

CREATE TEMP TABLE story AS
WITH leading AS (
  SELECT w.rank, w.class, 100.0 * w.ns / e.latency_ns AS percent, min(c.words) AS words
  FROM whole_causes AS w JOIN explained AS e USING (rank)
  JOIN cause_words AS c ON c.rank = w.rank AND c.class = w.class AND c.name IS w.name AND c.num IS w.num AND c.task IS w.task
  WHERE w.place = 1 GROUP BY w.rank
), phases AS (
  SELECT rank, timer_late, sum(ns) AS ns, count(cpu) AS cpus, group_concat(cpu, ' and ') AS cpu_list
  FROM (SELECT rank, timer_late, cpu, sum(end_ns - start_ns) AS ns FROM legs GROUP BY 1, 2, 3 ORDER BY 1, 2, min(start_ns))
  GROUP BY rank, timer_late
), shown AS (
  -- Past the eighth, causes share a line.
  SELECT rank, timer_late, min(place) AS place, sum(ns) AS ns, iif(count(*) > 1, printf('%d others', count(*)), words) AS words
  FROM cause_words GROUP BY rank, timer_late, min(place, 9)
), lines(rank, part, place, line) AS (
  SELECT rank, 0, 0, printf('#%d  %s %s %s%s, from %s%s', rank,
    iif(wait, printf('%s (tid %d%s)', coalesce(e.name, 'a task'), tid, ', ' || format_priority(prio)),
      (SELECT words FROM source_words WHERE id = (SELECT source FROM run_facts WHERE id = e.run))),
    iif(ending = 'ran', 'waited', 'waited at least'), format_duration(known_ns - start_ns),
    ' for CPU ' || cpu, format_time(start_ns), iif(ending = 'ran', ' to ' || format_time(end_ns), ''))
  FROM explained AS e
  UNION ALL
  SELECT rank, 0, 1, '    ' || CASE class
    WHEN 'idle' THEN printf('The CPU was idle for %.1f%% of that time.', percent)
    WHEN 'unknown' THEN iif(ending = 'gap', 'Then events were lost, so its end is unknown.',
      printf('The trace does not show who held the CPU for %.1f%% of that time.', percent))
    ELSE iif(ending = 'gap', printf('The largest share went to %s. Then events were lost, so its end is unknown.', words),
      printf('%s, %.1f%%, went to %s.', iif(percent > 50, 'Most of it', 'The largest share'), percent, words)) END
  FROM leading JOIN (SELECT rank, ending FROM explained) USING (rank)
  UNION ALL
  SELECT rank, 1, 0, '' FROM explained
  UNION ALL
  SELECT p.rank, 1, p.number, printf('    %12s  %-7s %s',
    iif(p.time_ns = e.start_ns, '0', iif(p.time_ns > e.start_ns, '+', '') || format_duration(p.time_ns - e.start_ns)),
    'CPU ' || p.cpu,
    CASE p.step
      WHEN 'run' THEN CASE WHEN s.id IS NULL THEN t.words || ' gets the CPU'
        WHEN s.class = 'hrtimer' THEN s.words || ' fires' || coalesce(', ' || format_duration(nullif(p.delay_ns, 0)) || ' late', '')
        WHEN s.class IN ('irq', 'vector', 'nmi') THEN s.words || ' comes in'
        WHEN s.class = 'workqueue' THEN s.words || ' starts' || coalesce(' in ' || t.words, '')
        ELSE s.words || ' starts' END
      WHEN 'expire' THEN s.words || ' is due'
      WHEN 'wake' THEN coalesce(coalesce(bs.words, bt.words) || ' wakes ' || t.words, t.words || ' is woken')
      WHEN 'preempt' THEN t.words || ' is taken off the CPU, still runnable'
      WHEN 'migrate' THEN t.words || ' is moved to this CPU'
      WHEN 'gap' THEN 'events are lost, for ' || format_duration(e.end_ns - e.known_ns)
      WHEN 'trace_end' THEN 'the recording ends'
      -- An interrupt that was not recorded looks like the task that it interrupted.
      ELSE s.words || iif(p.step = 'queue', ' is queued', ' is raised') || coalesce(' in ' || bs.words,
        ' while ' || bt.words || ' runs', iif(bt.tid = 0, ' on an idle CPU', '')) END)
  FROM steps AS p JOIN explained AS e USING (rank)
  LEFT JOIN source_words AS s ON s.id = p.source LEFT JOIN task_words AS t ON t.id = p.task
  LEFT JOIN source_words AS bs ON bs.id = p.by_source LEFT JOIN task_words AS bt ON bt.id = p.by_task
  UNION ALL
  SELECT rank, 3 - timer_late, -1, '' FROM phases
  UNION ALL
  SELECT rank, 3 - timer_late, 0, printf('    %s, %s held by:',
    CASE WHEN timer_late THEN printf('While the timer was late (%s)', format_duration(ns))
      WHEN fired_ns > start_ns THEN printf('After it fired (%s)', format_duration(ns)) ELSE 'Meanwhile' END,
    CASE cpus WHEN 0 THEN 'the CPU was' WHEN 1 THEN 'CPU ' || cpu_list || ' was' ELSE 'CPUs ' || cpu_list || ' were' END)
  FROM phases JOIN firings USING (rank) JOIN explained USING (rank)
  UNION ALL
  SELECT rank, 3 - timer_late, place, printf('    %12s  %5.1f%%  %-20s  %s', format_duration(ns), 100.0 * ns / latency_ns,
    substr('####################', 1, round(20.0 * ns / latency_ns)), words)
  FROM shown JOIN explained USING (rank)
  UNION ALL
  SELECT rank, 4, 0, '' FROM explained
)
SELECT * FROM lines;

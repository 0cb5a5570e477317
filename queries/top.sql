-- How much CPU time did each task get, and how busy was each CPU?
--
-- Needs:   sched:sched_switch. Without the events of irqs and softirqs, their time counts as the tasks'.
-- Columns: tid, pid, comm, runtime_ns, cpu_percent. With --per-cpu: cpu, covered_ns, task_ns, idle_ns, irq_ns,
--          softirq_ns, unknown_ns. With --by cgroup: cgroup, tasks, runtime_ns, cpu_percent.
--
-- timeline_totals has the timeline's sums, clipped to --time. Its `tag` is 0 for task context
-- (work items too), 1 for softirq and 2 for hard irq. 100% is one CPU for all the time that it covers.

--: summary CPU time of each task, and the load of each CPU
--: example -s runtime --time 8.1,8.6 trace.dat
--: order 40
--: takes name pid tid
--: option --by task|cgroup "one row for each of these; task by default"
--: option --per-cpu "one row for each CPU: its task, idle, irq, softirq and unknown time"
--: option -k --kwork CLASSES unused-classes "accepted for perf's sake; every class in the trace always counts"
--: live sched,irq?,softirq?,vector?
--: needs clock
--: include parts/covered
--: sort rate cpu_percent DESC
--: sort runtime runtime_ns DESC
--: [!by=cgroup] sort tid tid
--: [!by=cgroup] sort name comm
--: [by=cgroup] sort name cgroup

--: error
SELECT CASE WHEN (SELECT value FROM meta WHERE key = 'switch_source') = 'switch records'
  AND NOT EXISTS (SELECT 1 FROM cpus)
  THEN 'the switch records name no CPU. Record with perf''s --sample-cpu, or get run times from: sched-timehist -S'
  ELSE 'the trace has no sched:sched_switch events. Record them with: kwork-record -k sched,irq,softirq' END
FROM meta WHERE key = 'timeline_has_tasks' AND NOT value
UNION ALL
SELECT 'the trace shows when its tasks leave a CPU, but not when they get one. '
  || 'Record with perf''s --switch-events or -a'
FROM meta WHERE key = 'lacks_switch_ins' AND value;

--: error
SELECT 'the trace has no event on the CPUs of -C, so it cannot tell who held them'
WHERE NOT EXISTS (SELECT 1 FROM selected_cpus) AND :highest_cpu IS NOT NULL;

--: [per_cpu by] error
SELECT '--per-cpu has a row for each CPU, so it cannot go with --by';

--: setup
CREATE TEMP TABLE cpu_times AS
SELECT cpu,
  sum(total_ns * (class <> 'unknown')) AS covered_ns,
  sum(total_ns * (class NOT IN ('unknown', 'idle') AND tag IS 0)) AS task_ns,
  -- If only some tasks were recorded, idle time is among what is unknown.
  iif((SELECT value = 'some' FROM meta WHERE key = 'recorded_tasks'), NULL,
    sum(total_ns * (class = 'idle'))) AS idle_ns,
  sum(total_ns * (tag IS 2)) AS irq_ns,
  sum(total_ns * (tag IS 1)) AS softirq_ns,
  sum(total_ns * (class = 'unknown')) AS unknown_ns,
  (SELECT nullif(value, 1) + 1 FROM meta WHERE key = 'skewed') AS trusted -- 1 or NULL
FROM timeline_totals JOIN sources AS s ON s.id = source
GROUP BY cpu;
CREATE INDEX cpu_times_by_cpu ON cpu_times (cpu);

--: [!per_cpu] text
--: row "\nTotal  : {covered_ns:10ms} ms, {cpus} cpus\n"
SELECT wide_sum(covered_ns * trusted) AS covered_ns, count(*) AS cpus FROM cpu_times;

-- Without the idle time, the shares would say nothing of the machine.
--: [!per_cpu] text
--: row "%Cpu(s): {idle:6f2}% id, {irq:6f2}% hi, {softirq:6f2}% si\n"
SELECT 100.0 * wide_sum(idle_ns * trusted) / wide_sum(covered_ns) AS idle,
  100.0 * wide_sum(irq_ns * trusted) / wide_sum(covered_ns) AS irq,
  100.0 * wide_sum(softirq_ns * trusted) / wide_sum(covered_ns) AS softirq
FROM cpu_times WHERE idle_ns NOT NULL GROUP BY 'all';

-- As in perf, the figure in the brackets is the tasks' share. The bar goes on with h for hard irqs and s for softirqs.
--: [!per_cpu] text
--: row "%Cpu{cpu:-4}[{bar:-30} {load:6f2}%] {irq:6f2}% hi, {softirq:6f2}% si, {idle:6f2}% id{largest}\n"
WITH shares AS (
  SELECT cpu, 100.0 * ns / covered_ns AS percent, s.label,
    row_number() OVER (PARTITION BY cpu ORDER BY ns DESC, s.label) AS place
  FROM (SELECT cpu, source, sum(total_ns) AS ns FROM timeline_totals WHERE tag > 0 GROUP BY source, cpu)
  JOIN sources AS s ON s.id = source JOIN cpu_times USING (cpu)
  WHERE percent >= 1 AND trusted AND coalesce(s.name, s.num) NOT NULL
), largest AS (
  SELECT cpu, group_concat(printf('%s %.2f%%', label, percent), ', ') AS list
  FROM (SELECT * FROM shares WHERE place <= 2 ORDER BY cpu, place) GROUP BY cpu
), bars AS (
  SELECT *, CAST(30.0 * task_ns * trusted / covered_ns AS INTEGER) AS tasks_end,
    CAST(30.0 * (task_ns + irq_ns) * trusted / covered_ns AS INTEGER) AS irqs_end,
    CAST(30.0 * (task_ns + irq_ns + softirq_ns) * trusted / covered_ns AS INTEGER) AS softirqs_end
  FROM cpu_times WHERE idle_ns NOT NULL
)
SELECT cpu, substr(printf('%.30c', '|'), 1, tasks_end) || substr(printf('%.30c', 'h'), 1, irqs_end - tasks_end)
    || substr(printf('%.30c', 's'), 1, softirqs_end - irqs_end) AS bar,
  CAST(10000.0 * task_ns * trusted / covered_ns AS INTEGER) / 100.0 AS load,
  100.0 * irq_ns * trusted / covered_ns AS irq, 100.0 * softirq_ns * trusted / covered_ns AS softirq,
  100.0 * idle_ns * trusted / covered_ns AS idle, coalesce('; most in ' || list, '') AS largest
FROM bars LEFT JOIN largest USING (cpu)
ORDER BY cpu;

--: [!per_cpu !by=cgroup] rows
--: head "\n      PID    %CPU           RUNTIME  COMMAND         \n  \R52\n"
--: row "  {tid:7}  {cpu_percent:6f2}  {runtime_ns:13ms} ms  {comm:-16}\n"
--: foot "\n"
WITH times AS (
  -- Gaps make CPUs cover different times. A task's divisor is the longest among those that it ran on.
  SELECT task, iif((SELECT value FROM meta WHERE key = 'skewed'), NULL, sum(total_ns)) AS runtime_ns,
    max(max(c.covered_ns), sum(total_ns)) AS window_ns
  FROM timeline_totals AS t JOIN covered AS c ON c.cpu = t.cpu WHERE tag = 0 GROUP BY task
)
SELECT tid, pid, comm, runtime_ns, CAST(10000.0 * runtime_ns / window_ns AS INTEGER) / 100.0 AS cpu_percent
FROM times JOIN tasks AS t ON t.id = task
WHERE name_matches(comm, tid) AND task_matches(pid, tid)
ORDER BY /*sort*/ cpu_percent DESC, runtime_ns DESC /*end*/, tid, length(comm), comm, t.id;

--: [by=cgroup] include tasks/cgroups

--: [by=cgroup] rows
--: head "\n    Tasks    %CPU           RUNTIME  CGROUP\n  \R52\n"
--: row "  {tasks:7} {cpu_percent:7f2}  {runtime_ns:13ms} ms  {_label}\n"
--: foot "\n"
WITH parts AS (
  SELECT cgroup, task, cpu, total_ns AS ns FROM timeline_totals JOIN settled USING (task) WHERE tag = 0
  UNION ALL
  SELECT cgroup, m.task, cpu, min(time_ns + duration_ns, end_ns, to_ns) - max(time_ns, start_ns, from_ns)
  FROM selection, movers AS m JOIN timeline_facts AS f ON f.task = m.task
  WHERE level = 0 AND time_ns < min(end_ns, to_ns) AND time_ns + duration_ns > max(start_ns, from_ns)
    AND (all_cpus OR cpu IN selected_cpus)
), sums AS (
  SELECT cgroup, count(DISTINCT task) AS tasks, max(covered_ns) AS window_ns,
    iif((SELECT value FROM meta WHERE key = 'skewed'), NULL, wide_sum(ns)) AS runtime_ns
  FROM parts JOIN covered USING (cpu) GROUP BY cgroup
)
SELECT cgroup, tasks, runtime_ns, CAST(10000.0 * runtime_ns / window_ns AS INTEGER) / 100.0 AS cpu_percent,
  coalesce(cgroup, 'unknown') AS _label
FROM sums ORDER BY /*sort*/ cpu_percent DESC, runtime_ns DESC /*end*/, cgroup;

--: [per_cpu] rows
--: head " Cpu   Covered (ms)     Tasks (ms)      Idle (ms)       Irq (ms)   Softirq (ms)   Unknown (ms)\n"
--: row "{cpu:4} {covered_ns:14ms} {task_ns:14ms} {idle_ns:14ms} {irq_ns:14ms} {softirq_ns:14ms} {unknown_ns:14ms}\n"
SELECT cpu, covered_ns * trusted AS covered_ns, task_ns * trusted AS task_ns, idle_ns * trusted AS idle_ns,
  irq_ns * trusted AS irq_ns, softirq_ns * trusted AS softirq_ns, unknown_ns * trusted AS unknown_ns
FROM cpu_times ORDER BY cpu;

--: note
SELECT printf('%.3f ms of CPU time is left out, since the trace does not show who held it', ns / 1e6)
FROM (SELECT wide_sum(unknown_ns * trusted) AS ns FROM cpu_times) WHERE ns
UNION ALL
SELECT printf('%d of the machine''s %d CPUs have no event and are left out: '
  || 'they may be offline, unrecorded, idle, or running one task with no tick',
  value - seen, value)
FROM meta, (SELECT count(*) AS seen FROM cpus) WHERE key = 'cpu_count' AND value > seen AND :highest_cpu IS NULL
  AND NOT EXISTS (SELECT 1 FROM meta WHERE (key = 'recorded_cpus' AND value NOT NULL)
    OR (key = 'recorded_tasks' AND value = 'some'))
UNION ALL
SELECT printf('the trace has no %s events, so that time counts as the interrupted tasks''', group_concat(name, ' or '))
FROM classes WHERE name IN ('irq', 'softirq') AND NOT has_runs GROUP BY has_runs;

--: include parts/task-notes

--: [!per_cpu !by=cgroup] headline
SELECT 'Tasks, as a share of CPU time',
  100.0 * (SELECT iif(count(*), wide_sum(runtime_ns), 0) FROM reported WHERE tid > 0) / cpu_ns, '%', 10,
  (SELECT 'most in ' || comm FROM reported WHERE tid > 0 ORDER BY runtime_ns DESC, tid LIMIT 1)
FROM scale;

--: [by=cgroup] headline
SELECT 'The busiest cgroup, as a share of one CPU', max(cpu_percent), '%', 10, _label FROM reported;

--: [per_cpu] headline
SELECT 'The busiest CPU', max(100.0 * (task_ns + coalesce(irq_ns, 0) + coalesce(softirq_ns, 0)) / covered_ns), '%', 10,
  'CPU ' || cpu
FROM reported;

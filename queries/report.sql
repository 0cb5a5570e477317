-- How long did each source of kernel work run on each CPU, or how long did each kind of span take?
--
-- Needs:   The start and end events of a chosen class, such as irq:softirq_entry and irq:softirq_exit.
-- Columns: class, name, num, cpu, count, total_ns, self_ns (without what interrupted it), max_ns, max_start_ns,
--          max_end_ns, incomplete (runs that lack a start or an end), handled (irqs that their handler claimed).
--          With a class of spans, errors and avg_ns follow. --by adds tid, pid and comm; cgroup; or errno and error.
--          cpu is empty in a sum over all CPUs.

--: summary Runtime of each irq, softirq and work function, or of syscalls, locks and more
--: example -k softirq -s max --time 8.1,8.6 perf.data
--: order 10
--: takes kwork "these classes of work, or all; by default irq, softirq and workqueue"
--: takes name tid pid
--: option --by cpu|name|task|process|cgroup|holder|errno "sum each name by this; by default kernel work and idle "
--: help "states are summed by CPU"
--: option -S --with-summary "add totals after the rows"
--: takes pair pair-by
--: live default sched:sched_switch
--: needs runs
--: sort runtime total_ns DESC
--: sort max max_ns DESC
--: sort count count DESC
--: sort self self_ns DESC
--: sort avg avg_ns DESC
--: sort errors errors DESC
--: sort name name
--: sort cpu cpu

--: include runs/chosen-totals

--: rows
--: [!shows_spans] head "\n  Kwork Name                     | Cpu  | Total Runtime | Count     | Max runtime   |"
--: [!shows_spans] head " Max runtime start   | Max runtime end     |\n \R128\n"
--: [!shows_spans] row "  {_label:-30} | {_cpu:4} | {total_ns:10ms} ms | {count:9} | {max_ns:10ms} ms |"
--: [!shows_spans] row " {max_start_ns:17s} s | {max_end_ns:17s} s |\n"
--: [!shows_spans] foot " \R128\n"
--: [shows_spans] head "\n  Name                                     | Cpu  | Count     | Errors  | Total         |"
--: [shows_spans] head " Average     | Max         | Max start           |"
--: [shows_spans] row "  {_label:-40} | {_cpu:4} | {count:9} | {errors:7} | {total_ns:10ms} ms | {avg_ns:11auto} |"
--: [shows_spans] row " {max_ns:11auto} | {max_start_ns:17s} s |"
--: [shows_function] head " Self          |"
--: [shows_function] row " {self_ns:10ms} ms |"
--: [shows_spans !shows_function] head "\n \R137\n"
--: [shows_function] head "\n \R153\n"
--: [shows_spans] row "\n"
--: [shows_spans !shows_function] foot " \R137\n"
--: [shows_function] foot " \R153\n"
--: [by_owner] group _place " {_owner}: {_owner_count} in {_owner_ns:ms} ms\n"
--: [!with_summary] foot "\n"
WITH owners AS (
  -- Each task has the key, ids and name of what --by sums it with. All idle tasks are one.
--: [by=process] begin
  SELECT id, process AS owner, NULL AS tid, process AS pid,
    iif(process, first_value(comm) OVER (PARTITION BY process ORDER BY tid <> process, id DESC), 'swapper') AS comm
  FROM (SELECT *, coalesce(pid, tid) AS process FROM tasks)
--: [!by=process] begin
  SELECT id, iif(tid, id, 0) AS owner, tid, pid, iif(tid, comm, 'swapper') AS comm FROM tasks
  WHERE :by IN ('task', 'holder')
--: end
), keyed AS (
  SELECT c.*, coalesce(cgroup, owner) AS owner, tid, pid, comm, iif(:by IS 'errno', -tag, NULL) AS errno,
    iif(:by IS 'cpu' OR (:by IS NULL AND class_is_per_cpu(s.class)), cpu, 'all') AS place
  FROM chosen_totals AS c JOIN sources AS s ON s.id = source LEFT JOIN owners AS o ON o.id = task
  WHERE :by IS NOT 'errno' OR tag < 0
), sums AS (
  SELECT source, place, nullif(place, 'all') AS cpu, owner, tid, pid, comm, cgroup, errno,
    sum(count) AS count, wide_sum(total_ns) AS total_ns,
    iif(count(self_ns) = count(*), wide_sum(self_ns), NULL) AS self_ns,
    max(max_ns) AS max_ns, _start_of_max(max_ns, max_start_ns) AS max_start_ns,
    sum(incomplete) AS incomplete, sum(count * tag) FILTER (WHERE tag >= 0) AS handled,
    coalesce(sum(count) FILTER (WHERE tag < 0), 0) AS errors,
--: [by_owner] begin
    sum(sum(count)) OVER (PARTITION BY owner) AS owner_count,
    wide_sum(wide_sum(total_ns)) OVER (PARTITION BY owner) AS owner_ns,
--: end
    CAST(wide_sum(total_ns) / sum(count) AS INTEGER) AS avg_ns
  FROM keyed GROUP BY source, place, owner, errno
)
SELECT s.class, s.name, s.num, cpu, count, total_ns, iif(s.self_known, self_ns, NULL) AS self_ns,
  max_ns, max_start_ns, max_start_ns + max_ns AS max_end_ns, incomplete, handled,
--: [shows_spans] begin
  errors, avg_ns,
--: [by=errno] begin
  errno, format_errno(-errno) AS error,
--: [by=cgroup] begin
  cgroup,
--: [by_owner !by=cgroup] begin
  tid, pid, comm,
--: [by_owner] begin
  dense_rank() OVER (ORDER BY owner_ns DESC, owner) AS _place, owner_count AS _owner_count, owner_ns AS _owner_ns,
  CASE WHEN owner IS NULL THEN 'unknown' WHEN owner = 0 THEN '<idle>'
    ELSE coalesce(cgroup, printf('%s[%d]', comm, coalesce(tid, pid))) END AS _owner,
--: end
  s.label || coalesce(' ' || format_errno(-errno), '') AS _label, iif(cpu NOT NULL, printf('%04d', cpu), place) AS _cpu
FROM sums
JOIN sources AS s ON s.id = source
WHERE count > 0
ORDER BY
--: [by_owner] begin
  owner_ns DESC, owner,
--: end
  /*sort*/ total_ns DESC, max_ns DESC, count DESC /*end*/, class_place(s.class), cpu DESC, s.num DESC, s.name, errno;

--: [with_summary] text
--: row "  Total count            : {count:9}\n"
--: row "  Total runtime   (msec) : {total_ns:9ms} ({percent:f3}% of one CPU)\n"
--: row "  Total time span (msec) : {span_ns:9ms}\n \R128\n\n"
SELECT coalesce(sum(count), 0) AS count, coalesce(wide_sum(total_ns), 0) AS total_ns,
  coalesce(100.0 * wide_sum(total_ns) / (max(last_ns) - min(first_ns)), 0.0) AS percent,
  coalesce(max(last_ns) - min(first_ns), 0) AS span_ns
FROM chosen_totals WHERE :by IS NOT 'errno' OR tag < 0;

--: [by=errno] note
SELECT 'nothing in the selection failed; only spans such as syscalls have errors'
WHERE NOT EXISTS (SELECT 1 FROM chosen_totals WHERE tag < 0 AND count);

--: [by=process] note
SELECT 'the trace does not tell the process of every task; each of the others counts as a process of its own'
FROM chosen_totals JOIN tasks AS t ON t.id = task WHERE pid IS NULL LIMIT 1;

--: [by=cgroup] include tasks/cgroup-note
--: include parts/run-notes

-- A runtime cannot stand in for an unknown self time, since it includes sleep and what interrupted it.
--: [!shows_spans] headline
WITH sums AS (SELECT name, wide_sum(self_ns) AS ns FROM reported GROUP BY class, name)
SELECT 'Kernel work, as a share of CPU time',
  100.0 * (SELECT iif(count(*), wide_sum(ns), 0) FROM sums) / cpu_ns, '%', 1,
  (SELECT 'most in ' || name FROM sums ORDER BY ns DESC, name LIMIT 1)
    || iif(EXISTS (SELECT 1 FROM reported WHERE self_ns IS NULL), ', without work whose time on a CPU is unknown', '')
FROM scale;

--: [shows_spans] headline
SELECT 'Mean length', wide_sum(total_ns) / sum(count), 'ns', 10000, NULL FROM reported;

--: headline
SELECT 'Longest', max(max_ns), 'ns', 1000000, name FROM reported
UNION ALL
SELECT name, has_runs, 'recorded', NULL, NULL FROM classes WHERE class_matches(name);

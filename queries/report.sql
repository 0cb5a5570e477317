-- How long did each source of kernel work run on each CPU?
--
-- Needs:   The start and end events of a chosen class, such as irq:softirq_entry and irq:softirq_exit.
-- Columns: class, name, num, cpu, count, total_ns, self_ns (without what interrupted it), max_ns, max_start_ns,
--          max_end_ns, incomplete (runs that lack a start or an end), handled (irqs that their handler claimed).
--
-- run_totals has sums for what --time and -C select; its `tag` is 1 for a handled irq.

--: summary Runtime of each irq, softirq and work function on each CPU
--: example -k softirq -s max --time 8.1,8.6 perf.data
--: order 10
--: takes kwork "these classes of work, or all; by default irq, softirq and workqueue"
--: takes name
--: option -S --with-summary "add totals after the rows"
--: takes pair pair-by
--: live default sched:sched_switch
--: needs runs
--: sort runtime total_ns DESC
--: sort max max_ns DESC
--: sort count count DESC
--: sort self self_ns DESC
--: sort name name
--: sort cpu cpu

--: rows
--: head "\n  Kwork Name                     | Cpu  | Total Runtime | Count     | Max runtime   | Max runtime start   |"
--: head " Max runtime end     |\n \R128\n"
--: row "  {_label:-30} | {cpu:04} | {total_ns:10ms} ms | {count:9} | {max_ns:10ms} ms | {max_start_ns:17s} s |"
--: row " {max_end_ns:17s} s |\n"
--: foot " \R128\n"
--: [!with_summary] foot "\n"
WITH parts AS (
  SELECT *, max(max_ns) OVER (PARTITION BY source, cpu) AS peak_ns FROM run_totals
), sums AS (
  SELECT source, cpu, sum(count) AS count, sum(total_ns) AS total_ns,
    iif(count(self_ns) = count(*), sum(self_ns), NULL) AS self_ns,
    peak_ns AS max_ns, min(max_start_ns) FILTER (WHERE max_ns = peak_ns) AS max_start_ns,
    sum(incomplete) AS incomplete, sum(count * tag) AS handled
  FROM parts GROUP BY source, cpu
)
SELECT s.class, s.name, s.num, cpu, count, total_ns, iif(s.self_known, self_ns, NULL) AS self_ns,
  max_ns, max_start_ns, max_start_ns + max_ns AS max_end_ns, incomplete, handled, s.label AS _label
FROM sums
JOIN sources AS s ON s.id = source
WHERE count > 0 AND class_matches(s.class) AND name_matches(s.name, s.num)
ORDER BY /*sort*/ total_ns DESC, max_ns DESC, count DESC /*end*/, class_place(s.class), cpu DESC, s.num DESC, s.name;

--: [with_summary] text
--: row "  Total count            : {count:9}\n"
--: row "  Total runtime   (msec) : {total_ns:9ms} ({percent:f3}% of one CPU)\n"
--: row "  Total time span (msec) : {span_ns:9ms}\n \R128\n\n"
SELECT coalesce(sum(count), 0) AS count, coalesce(sum(total_ns), 0) AS total_ns,
  coalesce(100.0 * sum(total_ns) / (max(last_ns) - min(first_ns)), 0.0) AS percent,
  coalesce(max(last_ns) - min(first_ns), 0) AS span_ns
FROM run_totals JOIN sources AS s ON s.id = source
WHERE class_matches(s.class) AND name_matches(s.name, s.num);

--: include parts/run-notes

-- Runtime of each source of kernel work on each CPU.
-- run_totals has sums for what --time and -C select; its `tag` is 1 for a handled irq.

--: include parts/need-runs
--: sort runtime total_ns DESC
--: sort max max_ns DESC
--: sort count count DESC
--: sort self self_ns DESC
--: sort name name
--: sort cpu cpu

--: rows
--: head "\n  Kwork Name                     | Cpu  | Total Runtime | Count     | Max runtime   | Max runtime start   | Max runtime end     |\n \R128\n"
--: row "  {_label:-30} | {cpu:04} | {total_ns:10ms} ms | {count:9} | {max_ns:10ms} ms | {max_start_ns:17s} s | {max_end_ns:17s} s |\n"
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
JOIN json_each(coalesce(:kwork, '["irq", "softirq", "workqueue"]')) AS chosen ON chosen.value = s.class
WHERE count > 0 AND (:name IS NULL OR s.name = :name)
ORDER BY /*sort*/ total_ns DESC, max_ns DESC, count DESC /*end*/, chosen.key, cpu DESC, s.num DESC, s.name;

--: [with_summary] text
--: row "  Total count            : {count:9}\n"
--: row "  Total runtime   (msec) : {total_ns:9ms} ({percent:f3}% of one CPU)\n"
--: row "  Total time span (msec) : {span_ns:9ms}\n \R128\n\n"
SELECT coalesce(sum(count), 0) AS count, coalesce(sum(total_ns), 0) AS total_ns,
  coalesce(100.0 * sum(total_ns) / (max(last_ns) - min(first_ns)), 0.0) AS percent,
  coalesce(max(last_ns) - min(first_ns), 0) AS span_ns
FROM run_totals JOIN sources AS s ON s.id = source
WHERE s.class IN (SELECT value FROM json_each(coalesce(:kwork, '["irq", "softirq", "workqueue"]')))
  AND (:name IS NULL OR s.name = :name);

--: include parts/run-notes

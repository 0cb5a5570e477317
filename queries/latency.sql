-- How long did each source of kernel work wait to start, on each CPU?
--
-- Needs:   The raise and start events of a chosen class, such as irq:softirq_raise and irq:softirq_entry.
-- Columns: class, name, num, cpu, count, total_ns, avg_ns, max_ns, max_start_ns, max_end_ns.
--
-- delay_totals has sums for what --time and -C select; its `tag` is 1 for delays from the last raise.

--: summary How long softirqs and work items waited to start
--: example -n NET_RX -C 0-3 trace.dat
--: order 20
--: takes kwork "these classes of work, or all; by default softirq and workqueue"
--: takes name
--: option -S --with-summary "add totals after the rows"
--: takes raise
--: classes softirq workqueue
--: live default
--: needs clock
--: sort avg avg_ns DESC
--: sort max max_ns DESC
--: sort count count DESC
--: sort total total_ns DESC
--: sort name name
--: sort cpu cpu

--: error
SELECT iif(count(delay_events),
  printf('the trace lacks the events for this report: %s. Record them with: kwork-record -k %s',
    group_concat(delay_events, '; '), group_concat(name, ',') FILTER (WHERE delay_events NOT NULL)),
  printf('no event tells when work of class %s is raised, so it has no delay; see report for its runtime',
    group_concat(name, ' or ')))
FROM classes WHERE class_matches(name)
GROUP BY 'all' HAVING NOT max(has_delays);

--: rows
--: head "\n  Kwork Name                     | Cpu  | Avg delay     | Count     | Max delay     | Max delay start     |"
--: head " Max delay end       |\n \R128\n"
--: row "  {_label:-30} | {cpu:04} | {_exact_avg_ns:10ms} ms | {count:9} | {max_ns:10ms} ms | {max_start_ns:17s} s |"
--: row " {max_end_ns:17s} s |\n"
--: foot " \R128\n"
--: [!with_summary] foot "\n"
SELECT s.class, s.name, s.num, cpu, count, total_ns, total_ns / count AS avg_ns, max_ns, max_start_ns,
  max_start_ns + max_ns AS max_end_ns, s.label AS _label, 1.0 * total_ns / count AS _exact_avg_ns
FROM delay_totals
JOIN sources AS s ON s.id = source
WHERE class_matches(s.class) AND tag = (:raise IS 'last') AND count > 0 AND name_matches(s.name, s.num)
ORDER BY /*sort*/ avg_ns DESC, max_ns DESC, count DESC /*end*/, class_place(s.class), cpu DESC, s.num DESC, s.name;

--: [with_summary] text
--: row "  Total count            : {count:9}\n"
--: row "  Total delay     (msec) : {total_ns:9ms}\n"
--: row "  Total time span (msec) : {span_ns:9ms}\n \R128\n\n"
SELECT coalesce(sum(count), 0) AS count, coalesce(wide_sum(total_ns), 0) AS total_ns,
  coalesce(max(last_ns) - min(first_ns), 0) AS span_ns
FROM delay_totals JOIN sources AS s ON s.id = source
WHERE class_matches(s.class)
  AND tag = (:raise IS 'last') AND name_matches(s.name, s.num);

--: include runs/pasted-window

--: note
WITH left_out AS (
  SELECT total(count) AS count, total(crossed) AS crossed
  FROM delay_totals JOIN sources AS s ON s.id = source
  WHERE class_matches(s.class)
    AND tag = (:raise IS 'last') AND name_matches(s.name, s.num)
)
SELECT printf('left out for crossing an edge of --time: %d delay%s%s', crossed, iif(crossed = 1, '', 's'),
  (SELECT advice FROM pasted_window))
FROM left_out WHERE crossed
UNION ALL
SELECT 'no whole delay lies in the selection' FROM left_out WHERE NOT count AND :name IS NULL;

--: include parts/symbol-hint

--: headline
SELECT 'Mean delay', wide_sum(total_ns) / sum(count), 'ns', 100000, NULL FROM reported
UNION ALL
SELECT 'Longest delay', max(max_ns), 'ns', 1000000, name FROM reported
UNION ALL
SELECT name, has_delays, 'recorded', NULL, NULL FROM classes WHERE class_matches(name);

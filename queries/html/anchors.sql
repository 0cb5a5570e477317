-- Where the timeline keeps its detail. Times count from the start of the window.

--: include html/places

-- A finding that names neither a CPU nor a task is sought on every CPU.
--: rows
--: head "anchors"
SELECT c.cpu, start_ns - from_ns, end_ns - from_ns, reason <> 'link' AND p.cpu NOT NULL AS is_worst_case
FROM shown, places AS p
JOIN selected_cpus AS c ON c.cpu = p.cpu OR (reason = 'finding' AND coalesce(p.cpu, tid) IS NULL)
ORDER BY is_worst_case DESC, iif(reason = 'link', start_ns - end_ns, -9223372036854775807), place, c.cpu;

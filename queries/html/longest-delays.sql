-- The table of latency, and the place of each row's longest delay.

--: rows
--: head "latency"
SELECT class, name, num, cpu, count, total_ns, avg_ns, max_ns, max_start_ns, max_end_ns
FROM kept_rows ORDER BY rowid;

--: rows
--: head "places"
SELECT json_array('link', cpu, NULL, max_start_ns, max_end_ns) FROM kept_rows;

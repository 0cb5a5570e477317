-- The table of latency, and the place of each row's longest delay.

--: rows
--: head "latency"
SELECT class, name, num, cpu, count, total_ns, avg_ns, max_ns, max_start_ns, max_end_ns
FROM kept_rows ORDER BY rowid;

--: setup
CREATE TEMP VIEW longest AS SELECT cpu, NULL AS tid, max_start_ns, max_end_ns FROM kept_rows;

--: include html/longest

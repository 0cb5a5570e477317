-- The table of report, and the place of each row's longest run.

--: rows
--: head "report"
SELECT class, name, num, cpu, count, total_ns, self_ns, max_ns, max_start_ns, max_end_ns
FROM kept_rows ORDER BY rowid;

--: setup
CREATE TEMP VIEW longest AS SELECT cpu, NULL AS tid, max_start_ns, max_end_ns FROM kept_rows;

--: include html/longest

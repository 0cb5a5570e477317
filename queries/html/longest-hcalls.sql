-- The table of hcall, with the CPU and the place of each row's longest call.

--: setup
-- With one max(), SQLite takes the bare columns from a row that has the maximum.
CREATE TEMP TABLE placed AS
SELECT r.rowid AS id, r.name, class, count, total_ns, min_ns, avg_ns, max_ns, max_start_ns,
  max_start_ns + max_ns AS max_end_ns, cpu
FROM kept_rows AS r LEFT JOIN (
  SELECT class, num AS opcode, max(max_ns), iif(max_ns IS NULL, NULL, max_start_ns) AS max_start_ns, cpu
  FROM hcall_totals JOIN sources AS s ON s.id = source WHERE count GROUP BY source
) USING (class, opcode);

--: rows
--: head "hcall"
SELECT * FROM placed ORDER BY id;

--: setup
CREATE TEMP VIEW longest AS SELECT cpu, NULL AS tid, max_start_ns, max_end_ns FROM placed;

--: include html/longest

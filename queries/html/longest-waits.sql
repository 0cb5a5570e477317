-- The table of sched-latency, with the CPU and the place of each row's longest wait.

--: setup
CREATE TEMP TABLE placed AS
SELECT r.rowid AS id, r.tid, r.pid, r.comm, r.count, r.total_ns, avg_ns, r.max_ns, r.max_start_ns, max_end_ns, w.cpu
FROM kept_rows AS r LEFT JOIN (
  SELECT tid, max_start_ns, min(cpu) AS cpu FROM wait_totals JOIN tasks AS t ON t.id = task GROUP BY 1, 2
) AS w USING (tid, max_start_ns);

--: rows
--: head "sched-latency"
SELECT * FROM placed ORDER BY id;

--: setup
CREATE TEMP VIEW longest AS SELECT cpu, tid, max_start_ns, max_end_ns FROM placed;

--: include html/longest

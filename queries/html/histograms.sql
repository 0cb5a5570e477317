-- The page's histograms. Each row of X_histograms is one duration of a series in X_series.

--: setup
CREATE TEMP TABLE worst_tasks (id INTEGER PRIMARY KEY);
INSERT INTO worst_tasks SELECT task FROM wait_totals WHERE count GROUP BY task ORDER BY max(max_ns) DESC LIMIT 100;

--: rows
--: head "wait_series"
SELECT iif(task IN worst_tasks, task, 0) AS key,
  iif(task IN worst_tasks, printf('%s (%d)', comm, tid), 'other tasks') AS label, max(max_ns) AS max_ns
FROM wait_totals JOIN tasks AS t ON t.id = task WHERE count GROUP BY 1 ORDER BY 3 DESC;

--: rows
--: head "wait_histograms"
SELECT iif(task IN worst_tasks, task, 0), delay_ns FROM waits WHERE delay_ns NOT NULL;

--: rows
--: head "delay_series"
SELECT source AS key, label, class, max(max_ns) AS max_ns
FROM delay_totals JOIN sources AS s ON s.id = source WHERE count AND tag = 0 GROUP BY source ORDER BY 4 DESC;

--: rows
--: head "delay_histograms"
SELECT source, delay_ns FROM delays;

--: rows
--: head "run_series"
SELECT source AS key, label, class, max(max_ns) AS max_ns
FROM run_totals JOIN sources AS s ON s.id = source WHERE count GROUP BY source ORDER BY 4 DESC;

--: rows
--: head "run_histograms"
SELECT source, runtime_ns FROM kwork WHERE runtime_ns NOT NULL;

--: rows
--: head "hcall_series"
SELECT source AS key, coalesce(name, label) AS label, max(max_ns) AS max_ns
FROM hcall_totals JOIN sources AS s ON s.id = source WHERE count AND max_ns NOT NULL GROUP BY source ORDER BY 3 DESC;

--: rows
--: head "hcall_histograms"
SELECT source, duration_ns FROM hcalls WHERE duration_ns NOT NULL;

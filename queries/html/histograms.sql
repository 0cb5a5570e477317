-- How are runtimes and delays spread? Each row of X_histograms is one log2 bucket of a series in X_series.

--: setup
CREATE TEMP TABLE worst_tasks (id INTEGER PRIMARY KEY);
INSERT INTO worst_tasks SELECT task FROM wait_totals WHERE count GROUP BY task ORDER BY max(max_ns) DESC LIMIT 100;

CREATE TEMP TABLE packed (kind TEXT, json TEXT);
INSERT INTO packed
SELECT 'wait', distributions(iif(task IN worst_tasks, task, 0), delay_ns, NULL, NULL, '') FROM waits
UNION ALL SELECT 'delay', distributions(source, delay_ns, NULL, NULL, '') FROM delays
UNION ALL SELECT 'run', distributions(source, runtime_ns, NULL, NULL, '') FROM kwork
UNION ALL SELECT 'hcall', distributions(source, duration_ns, NULL, NULL, '') FROM hcalls;

CREATE TEMP TABLE buckets AS
SELECT kind, json_extract(series.value, '$.key') AS key, b.key AS bucket, b.value AS count
FROM packed, json_each(packed.json) AS series, json_each(series.value, '$.buckets') AS b WHERE b.value;

--: rows
--: head "wait_series"
SELECT iif(task IN worst_tasks, task, 0) AS key,
  iif(task IN worst_tasks, printf('%s (%d)', comm, tid), 'other tasks') AS label, max(max_ns) AS max_ns
FROM wait_totals JOIN tasks AS t ON t.id = task WHERE count GROUP BY 1 ORDER BY 3 DESC;

--: rows
--: head "wait_histograms"
SELECT key, bucket, count FROM buckets WHERE kind = 'wait';

--: rows
--: head "delay_series"
SELECT source AS key, label, class, max(max_ns) AS max_ns
FROM delay_totals JOIN sources AS s ON s.id = source WHERE count AND tag = 0 GROUP BY source ORDER BY 4 DESC;

--: rows
--: head "delay_histograms"
SELECT key, bucket, count FROM buckets WHERE kind = 'delay';

--: rows
--: head "run_series"
SELECT source AS key, label, class, max(max_ns) AS max_ns
FROM run_totals JOIN sources AS s ON s.id = source WHERE count GROUP BY source ORDER BY 4 DESC;

--: rows
--: head "run_histograms"
SELECT key, bucket, count FROM buckets WHERE kind = 'run';

--: rows
--: head "hcall_series"
SELECT source AS key, coalesce(name, label) AS label, max(max_ns) AS max_ns
FROM hcall_totals JOIN sources AS s ON s.id = source WHERE count AND max_ns NOT NULL GROUP BY source ORDER BY 3 DESC;

--: rows
--: head "hcall_histograms"
SELECT key, bucket, count FROM buckets WHERE kind = 'hcall';

-- Views of a whole fleet, in the SQL that Spark and DuckDB share. spark.md describes them.
-- Run the spark.sql or duckdb.sql of a folder first. They read meta, sources, selected_cpus, run_totals and
-- delay_totals.

-- One row for each trace. A loss of unknown size may be large, so it counts as lossy.
CREATE OR REPLACE TEMPORARY VIEW fleet_recordings AS
WITH facts AS (
  SELECT trace, max(value) FILTER (WHERE key = 'kernel') AS kernel,
    coalesce(nullif(max(value) FILTER (WHERE key = 'hostname'), ''), trace) AS host,
    max(value) FILTER (WHERE key = 'date') AS date, max(value) FILTER (WHERE key = 'source_path') AS source_path,
    CAST(max(value) FILTER (WHERE key = 'last_ns') AS BIGINT)
      - CAST(max(value) FILTER (WHERE key = 'first_ns') AS BIGINT) AS span_ns,
    CAST(max(value) FILTER (WHERE key = 'lost_events_percent') AS DOUBLE) AS lost_events_percent,
    CAST(max(value) FILTER (WHERE key = 'lost_time_percent') AS DOUBLE) AS lost_time_percent,
    count(*) FILTER (WHERE key = 'clock_is_time' AND value = '0') = 0 AS clock_is_time
  FROM meta GROUP BY trace
)
SELECT facts.*, NOT coalesce(lost_events_percent < 1 AND lost_time_percent < 1, false) AS lossy,
  (1 - lost_time_percent / 100) * span_ns * cpus AS cpu_ns
FROM facts LEFT JOIN (SELECT trace, count(*) AS cpus FROM selected_cpus GROUP BY trace) AS c USING (trace);

-- The runtimes and delays of each name in each trace. The numbers of irqs differ between hosts, so they are summed.
CREATE OR REPLACE TEMPORARY VIEW fleet_totals AS
WITH totals AS (
  SELECT trace, 'runtime' AS measure, source, count, total_ns, self_ns, max_ns FROM run_totals
  UNION ALL
  SELECT trace, 'delay', source, count, total_ns, NULL, max_ns FROM delay_totals WHERE tag = 0
)
SELECT r.trace, kernel, host, lossy, measure, class, name, CAST(sum(count) AS BIGINT) AS count,
  CAST(sum(total_ns) AS BIGINT) AS total_ns,
  CASE WHEN count(self_ns) = count(*) AND min(self_known) = 1 THEN CAST(sum(self_ns) AS BIGINT) END AS self_ns,
  max(max_ns) AS max_ns
FROM totals AS t
JOIN sources AS s ON s.trace = t.trace AND s.id = t.source
JOIN fleet_recordings AS r ON r.trace = t.trace
WHERE count > 0 AND clock_is_time
GROUP BY r.trace, kernel, host, lossy, measure, class, name;

-- The command `report`, by kernel and host.
CREATE OR REPLACE TEMPORARY VIEW fleet_report AS
SELECT kernel, host, class, name, count(*) AS traces, CAST(sum(count) AS BIGINT) AS count,
  CAST(sum(total_ns) AS BIGINT) AS total_ns,
  CASE WHEN count(self_ns) = count(*) THEN CAST(sum(self_ns) AS BIGINT) END AS self_ns,
  max(max_ns) AS max_ns, bool_or(lossy) AS lossy
FROM fleet_totals WHERE measure = 'runtime' GROUP BY kernel, host, class, name;

-- The command `latency`, by kernel and host. The engines share no operator for whole division.
CREATE OR REPLACE TEMPORARY VIEW fleet_latency AS
SELECT kernel, host, class, name, count(*) AS traces, CAST(sum(count) AS BIGINT) AS count,
  CAST(sum(total_ns) AS BIGINT) AS total_ns,
  CAST(round((sum(total_ns) - sum(total_ns) % sum(count)) / sum(count)) AS BIGINT) AS avg_ns,
  max(max_ns) AS max_ns, bool_or(lossy) AS lossy
FROM fleet_totals WHERE measure = 'delay' GROUP BY kernel, host, class, name;

-- Each host against the others, by the measures and limits with which `report` and `latency` compare several traces.
-- What a lossy host lost may be its worst, so it is never usual, and has no say in what is.
CREATE OR REPLACE TEMPORARY VIEW fleet_outliers AS
WITH traces AS (
  SELECT trace, sum(self_ns) FILTER (WHERE measure = 'runtime') AS work_ns,
    max(max_ns) FILTER (WHERE measure = 'runtime') AS max_runtime_ns,
    sum(total_ns) FILTER (WHERE measure = 'delay') AS delay_ns, sum(count) FILTER (WHERE measure = 'delay') AS delays,
    max(max_ns) FILTER (WHERE measure = 'delay') AS max_delay_ns
  FROM fleet_totals WHERE class IN ('irq', 'softirq', 'workqueue') GROUP BY trace
), figures AS (
  SELECT kernel, host, measure, least_value, bool_or(lossy) AS lossy, max(lost_events_percent) AS lost_events_percent,
    max(lost_time_percent) AS lost_time_percent,
    CASE measure
      WHEN 'work_percent' THEN 1e2 * sum(work_ns) / nullif(sum(cpu_ns) FILTER (WHERE work_ns IS NOT NULL), 0)
      WHEN 'max_runtime_ns' THEN max(max_runtime_ns)
      WHEN 'avg_delay_ns' THEN sum(delay_ns) / sum(delays)
      ELSE max(max_delay_ns)
    END AS value
  FROM fleet_recordings LEFT JOIN traces USING (trace)
  CROSS JOIN (
    VALUES ('work_percent', 1), ('max_runtime_ns', 1000000), ('avg_delay_ns', 100000), ('max_delay_ns', 1000000)
  ) AS measures (measure, least_value)
  GROUP BY kernel, host, measure, least_value
), places AS (
  SELECT *, row_number() OVER (PARTITION BY measure ORDER BY value DESC NULLS LAST, lossy DESC) AS place FROM figures
), compared AS ( -- Only for a host above the middle is usual the median of the others.
  SELECT *, median(CASE WHEN place > 1 AND NOT lossy THEN value END) OVER (PARTITION BY measure) AS usual,
    median(CASE WHEN NOT lossy THEN value END) OVER (PARTITION BY measure) AS middle
  FROM places
)
SELECT kernel, host, measure, value, usual, value / nullif(usual, 0) AS ratio,
  CASE WHEN value >= 2 * usual AND value > middle AND value >= least_value THEN 'outlier' WHEN lossy THEN 'lossy'
    WHEN value IS NULL OR usual IS NULL THEN 'unknown' ELSE 'usual' END AS verdict,
  lost_events_percent, lost_time_percent
FROM compared;

-- Each name on two kernels, which a WHERE chooses. A kernel has the median of the means of its traces, so that one
-- sick host is not taken for a regression. Lossy traces are left out.
CREATE OR REPLACE TEMPORARY VIEW fleet_regression AS
WITH kernels AS (
  SELECT kernel, measure, class, name, count(*) AS traces, median(total_ns / count) AS ns
  FROM fleet_totals WHERE NOT lossy GROUP BY kernel, measure, class, name
)
SELECT a.kernel AS old_kernel, b.kernel AS new_kernel, a.measure, a.class, a.name, a.traces AS old_traces,
  b.traces AS new_traces, a.ns AS old_ns, b.ns AS new_ns, b.ns / nullif(a.ns, 0) AS ratio
FROM kernels AS a
JOIN kernels AS b ON b.measure = a.measure AND b.class = a.class AND b.name = a.name AND b.kernel <> a.kernel;

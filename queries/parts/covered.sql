-- How much of the window each selected CPU covers, into the view covered.
-- A CPU covers the window less its gaps: lost events, and time offline or suspended. A CPU that was
-- not recorded has no row. Events that name no CPU have the row whose cpu is NULL.

--: setup
CREATE TEMP VIEW IF NOT EXISTS covered AS
WITH bounds AS (
  SELECT max(from_ns, (SELECT value FROM meta WHERE key = 'first_ns')) AS first_ns,
    min(to_ns, (SELECT value FROM meta WHERE key = 'last_ns')) AS last_ns
  FROM selection
), places AS (
  SELECT cpu FROM selected_cpus UNION ALL SELECT NULL
), holes AS (
  SELECT p.cpu, max(start_ns, first_ns) AS start_ns, min(end_ns, last_ns) AS end_ns
  FROM bounds, gaps AS g CROSS JOIN places AS p ON g.cpu IS NULL OR g.cpu = p.cpu
  WHERE cause <> 'throttled' AND end_ns > first_ns AND start_ns < last_ns
), parts AS ( -- Gaps may overlap, and their time counts once.
  SELECT cpu, max(0, end_ns - max(start_ns, coalesce(max(end_ns) OVER earlier, start_ns))) AS ns
  FROM holes
  WINDOW earlier AS (PARTITION BY cpu ORDER BY start_ns, end_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
  UNION ALL
  SELECT cpu, 0 FROM places
)
SELECT cpu, max(last_ns - first_ns - sum(ns), 0) AS covered_ns FROM bounds, parts GROUP BY cpu;

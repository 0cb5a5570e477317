-- What a headline divides by, so that traces of different lengths and machines compare, into the view scale.
-- cpu_ns is the CPU time that the selection covers, and unseen_percent the share of the window that gaps take from it.

--: include parts/covered

--: setup
CREATE TEMP VIEW IF NOT EXISTS scale AS
SELECT cpu_ns, 1.0 * cpu_ns / cpus AS window_ns, 100 - 100.0 * cpu_ns / (cpus * whole_ns) AS unseen_percent
FROM (
  SELECT nullif(wide_sum(covered_ns), 0) AS cpu_ns, count(*) AS cpus FROM covered
  WHERE cpu NOT NULL OR NOT EXISTS (SELECT 1 FROM selected_cpus)
), (
  SELECT min(to_ns, (SELECT value FROM meta WHERE key = 'last_ns'))
    - max(from_ns, (SELECT value FROM meta WHERE key = 'first_ns')) AS whole_ns
  FROM selection
);

-- Whatever the report, a trace may have missed the worst for want of some tasks, or in a gap too short to count as
-- unseen time, as at the end of a file that was cut short.
--: setup
CREATE TEMP VIEW IF NOT EXISTS cover_headlines AS
SELECT 'other tasks', (SELECT value FROM meta WHERE key = 'recorded_tasks') IS NOT 'some', 'recorded', NULL, NULL
UNION ALL
SELECT key, value, 'lost', NULL, NULL FROM meta WHERE key = 'lost_events_percent' AND EXISTS (
  SELECT 1 FROM selection, gaps
  WHERE end_ns >= from_ns AND start_ns <= to_ns AND (cpu IS NULL OR cpu IN selected_cpus));

-- What is in the trace, and which reports can it answer?
--
-- Needs:   Nothing.
-- Columns: key, value. The driver sets :answers and :cannot_answer.

--: summary The trace's host, kernel, span and losses, and the reports it can answer
--: example trace.dat
--: order 160
--: driver info

--: include parts/covered

--: setup
CREATE TEMP VIEW span AS
SELECT (SELECT value FROM meta WHERE key = 'first_ns') AS first_ns,
  (SELECT value FROM meta WHERE key = 'last_ns') AS last_ns;

--: rows
--: row "{_title:-16}{_text}\n"
WITH facts(key, value, _title, _text) AS (
  SELECT key, value, replace(iif(key = 'hostname', 'host', key), '_', ' '), value FROM meta
  WHERE key IN ('format', 'hostname', 'kernel', 'arch', 'clock', 'command_line')
  UNION ALL
  SELECT 'cpus', n, 'CPUs', n
  FROM (SELECT max(count(*), coalesce((SELECT value FROM meta WHERE key = 'cpu_count'), 0)) AS n FROM cpus)
  UNION ALL
  SELECT key, value, iif(key = 'first_ns', 'first event', 'last event'),
    printf('%d.%09d', value / 1000000000, value % 1000000000)
  FROM meta WHERE key IN ('first_ns', 'last_ns')
  UNION ALL
  SELECT 'span_ns', last_ns - first_ns, 'time span', printf('%.6f s', (last_ns - first_ns) / 1e9)
  FROM span WHERE (SELECT value FROM meta WHERE key = 'clock_is_time')
  UNION ALL
  SELECT 'events', n, 'events', n FROM (SELECT coalesce(sum(count), 0) AS n FROM event_types)
  WHERE (SELECT value FROM meta WHERE key = 'format') IS NOT 'summary'
  UNION ALL
  SELECT 'tasks', count(*), 'tasks', count(*) FROM tasks WHERE tid > 0
  UNION ALL
  SELECT 'lost_events', coalesce(sum(lost), 0), 'losses', CASE
    WHEN NOT count(*) THEN 'none'
    WHEN NOT count(lost) THEN 'an unknown number of events lost'
    ELSE printf('%s%d events lost', iif(count(lost) < count(*), 'at least ', ''), sum(lost)) END
  FROM gaps WHERE cause NOT IN ('throttled', 'offline', 'suspended')
  UNION ALL
  SELECT 'gaps', count(*), 'gaps', count(*) FROM gaps WHERE cause <> 'throttled'
  UNION ALL
  SELECT printf('cpu%d_covered_ns', cpu), covered_ns, printf('CPU %d covers', cpu),
    printf('%.6f s (%.1f%%)', covered_ns / 1e9, 100.0 * covered_ns / max(last_ns - first_ns, 1))
  FROM covered, span WHERE cpu NOT NULL AND EXISTS (SELECT 1 FROM gaps WHERE cause <> 'throttled')
  UNION ALL
  SELECT key, value, replace(replace(key, '_', ' '), 'cpus', 'CPUs'), value FROM meta
  WHERE (key = 'recorded_cpus' AND value NOT NULL) OR (key = 'recorded_tasks' AND value = 'some')
  UNION ALL
  SELECT 'classes', group_concat(name, ', '), 'classes', group_concat(name, ', ') FROM classes WHERE has_runs
  UNION ALL
  SELECT 'answers', :answers, 'can answer', :answers
  UNION ALL
  SELECT 'cannot_answer', :cannot_answer, 'cannot answer', :cannot_answer
  UNION ALL
  SELECT 'date', date, 'date', coalesce(date, 'unknown: the file has no wall-clock reference')
  FROM (SELECT (SELECT value FROM meta WHERE key = 'date') AS date)
)
SELECT * FROM facts WHERE value IS NOT NULL OR key = 'date' OR NOT :text;

--: headline
SELECT 'Time in gaps', unseen_percent, '%', 1, NULL FROM scale;

-- Ranks several traces by each of a report's headlines, and says which stand out.
-- It reads headlines (trace, unseen_percent, measure, value, unit, least, subject) and skipped (trace), and no trace.
--
-- A trace stands out if its value is at least twice the median of the others', and at least the headline's `least`.
-- Runs of one workload commonly differ by tens of percent, and `least` keeps out figures too small to matter.
-- A headline with the unit `recorded` is no figure: it says whether the trace has the events of its measure.
-- Nor is one with the unit `lost`, which is the share of events that were lost, or NULL if their number is unknown.

--: setup
CREATE TEMP TABLE ranked AS
WITH places AS (
  SELECT *, row_number() OVER (PARTITION BY measure ORDER BY value DESC, rowid) AS place,
    count(*) OVER (PARTITION BY measure) AS traces, min(rowid) OVER (PARTITION BY measure) AS turn,
    lag(value) OVER (PARTITION BY measure ORDER BY value DESC, rowid) AS next_higher
  FROM headlines WHERE value NOT NULL AND coalesce(unit, '') NOT IN ('recorded', 'lost')
), others AS ( -- For any trace above the middle, or tied with one, the others have this same median.
  SELECT measure, median(value) AS usual FROM places WHERE place > 1 GROUP BY measure
)
SELECT *, value >= 2 * usual AND value >= least AND (2 * place <= traces OR value = next_higher) AS stands_out,
  CASE WHEN unit = 'ns' THEN format_duration(CAST(value AS INTEGER))
    WHEN unit IN ('', 'faults') THEN printf('%.0f', value) ELSE printf('%.2f%s', value, unit) END AS figure,
  CASE WHEN unit = 'ns' THEN format_duration(CAST(usual AS INTEGER))
    WHEN unit IN ('', 'faults') THEN printf(iif(usual < 100 AND usual <> round(usual), '%.1f', '%.0f'), usual)
    ELSE printf('%.2f%s', usual, unit) END AS usual_figure
FROM places JOIN others USING (measure);

--: rows
--: group turn "\n{measure}, in {traces} traces:\n"
--: row "  {mark} {figure:12}  {line}\n"
SELECT turn, measure, traces, iif(stands_out, '*', ' ') AS mark, figure,
  iif(place <= 10 OR place = traces, trace || coalesce(': ' || subject, ''), printf('and %d more', traces - 11)) AS line
FROM ranked WHERE place <= 11 OR place = traces ORDER BY turn, place;

--: rows
--: row "{line}\n"
WITH outliers AS (
  SELECT trace, max(value / max(usual, least / 2.0)) AS excess, measure, figure, usual_figure, traces
  FROM ranked WHERE stands_out GROUP BY trace
), lossy AS (
  SELECT DISTINCT trace, unseen_percent FROM ranked WHERE unseen_percent >= 1
), faulty AS ( -- A fault is no less of one if every trace has it.
  SELECT measure, traces, count(*) AS count FROM ranked WHERE unit = 'faults' AND value > 0 GROUP BY measure
), partial AS (
  SELECT trace, group_concat(measure, ', ') AS lacks, min(rowid) AS turn FROM headlines
  WHERE unit = 'recorded' AND NOT value AND trace IN (SELECT trace FROM ranked)
    AND measure IN (SELECT measure FROM headlines WHERE unit = 'recorded' AND value)
  GROUP BY trace
)
SELECT '' AS line WHERE EXISTS (SELECT 1 FROM ranked)
UNION ALL
SELECT * FROM (
  SELECT printf('%s stands out. %s: %s, against %s%s.', trace, measure, figure,
    iif(traces > 2, 'the others'' median of ', ''), usual_figure)
  FROM outliers ORDER BY excess DESC, trace LIMIT 10)
UNION ALL
SELECT printf('%d more stand out.', count(*) - 10) FROM outliers GROUP BY 'all' HAVING count(*) > 10
UNION ALL
SELECT 'No trace stands out from the others.'
WHERE EXISTS (SELECT 1 FROM ranked) AND NOT EXISTS (SELECT 1 FROM outliers) AND NOT EXISTS (SELECT 1 FROM faulty)
UNION ALL
SELECT printf('%s: %d of %d traces %s some.', measure, count, traces, iif(count = 1, 'has', 'have')) FROM faulty
UNION ALL
SELECT * FROM (
  SELECT printf('%s shows only %.1f%% of its time, so it may be worse than it ranks.', trace, 100 - unseen_percent)
  FROM lossy ORDER BY unseen_percent DESC, trace)
UNION ALL
SELECT * FROM (
  SELECT printf('%s lost %s its events, so it may be worse than it ranks.', trace,
    iif(value IS NULL, 'an unknown share of', printf('%.1f%% of', value)))
  FROM headlines WHERE unit = 'lost' AND coalesce(value >= 1, 1)
    AND trace IN (SELECT trace FROM ranked) AND trace NOT IN (SELECT trace FROM lossy) ORDER BY rowid)
UNION ALL
SELECT * FROM (
  SELECT printf('%s lacks events that others have (%s), so it may be worse than it ranks.', trace, lacks)
  FROM partial ORDER BY turn)
UNION ALL
SELECT * FROM (
  SELECT printf('%s is not ranked, as it has none of these figures.', trace)
  FROM headlines WHERE coalesce(unit, '') NOT IN ('recorded', 'lost') AND EXISTS (SELECT 1 FROM ranked)
  GROUP BY trace HAVING NOT count(value) ORDER BY min(rowid))
UNION ALL
SELECT printf('Skipped, and so not ranked: %s%s.', group_concat(iif(rowid <= 10, trace, NULL), ', '),
  iif(count(*) > 10, printf(' and %d more', count(*) - 10), ''))
FROM skipped WHERE EXISTS (SELECT 1 FROM ranked) GROUP BY 'all';

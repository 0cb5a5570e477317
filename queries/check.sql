-- Does the trace keep to each limit of a budget?
--
-- Needs:   The events of the classes that the limits name.
-- Columns: line, verdict, limit, class, name, metric, statistic, value, operator, bound, unit, count, matched,
--          breached, worst_ns, worst_start_ns, worst_cpu, problem, value_low, bounds.
--
-- The table limits has the budget: line, text, class, name, metric, statistic, percentile (its place
-- in :percents), operator and bound, and for spreads/quiet-limits is_scoped, known_by (an event that would show the
-- name) and is_function. The command's status comes from the table verdicts.
--
-- A summary may know a percentile only to lie between value_low and value. The limit then passes if it holds for all of
-- that range, fails if it holds for none of it, and else cannot be checked.

--: summary Whether a trace keeps to a file of limits; status 3 if not
--: example budget.txt trace.dat    # with lines such as: softirq NET_RX delay p99 < 200us
--: order 120
--: driver check
--: takes raise pair pair-by

--: include parts/distributions
--: [task_metrics] error
SELECT reason FROM unfit_states;

--: include spreads/summary-spreads
--: include runs/unpaired-spans

--: setup
CREATE TEMP TABLE starved (class TEXT, name TEXT, metric TEXT, ns INTEGER, start_ns INTEGER, cpu INTEGER);

--: [of_waits] include parts/stranded

--: [of_waits] setup
-- A wait that never ends has no length, but may be past a maximum all the same.
INSERT INTO starved
SELECT a.class, k.name, 'delay', max(known_ns - iif(a.class = 'task', queued_ns, start_ns)),
  iif(a.class = 'task', queued_ns, start_ns), cpu
FROM stranded JOIN task_keys AS k ON k.id = task
JOIN abilities AS a ON recorded AND metric = 'delay' AND (a.class = 'task' OR (a.class = 'wakeup' AND NOT preempted))
GROUP BY a.class, k.name
UNION ALL
SELECT class, name, 'delay', max(high_ns), high_start_ns, cpu FROM ranges WHERE is_unfinished GROUP BY class, name;

--: [task_metrics] setup
INSERT INTO starved
SELECT 'task', k.name, metric, max(ns), start_ns, cpu FROM task_times AS t JOIN task_keys AS k ON k.id = t.key
WHERE is_cut GROUP BY k.name, metric;

--: setup
CREATE TEMP TABLE verdicts AS
WITH overdue AS (
  SELECT l.line, s.* FROM limits AS l JOIN starved AS s ON s.class = l.class AND (s.name = l.name OR s.name GLOB l.name)
  WHERE l.metric = s.metric AND statistic = 'max' AND operator GLOB '<*' AND s.ns > bound
    AND NOT EXISTS (SELECT 1 FROM spreads WHERE class = s.class AND name = s.name AND metric = s.metric
      AND max_ns >= s.ns)
), measured AS (
  -- A pattern holds for each name on its own.
  SELECT l.line, s.name AS offender, s.count, s.max_ns, s.max_start_ns, s.max_cpu, s.shortfall,
    CASE statistic WHEN 'count' THEN count WHEN 'total' THEN total_ns WHEN 'mean' THEN 1.0 * total_ns / count
      WHEN 'min' THEN min_ns WHEN 'max' THEN max_ns WHEN 'rate' THEN s.rate
      WHEN 'load' THEN s.load_ns / 1e7
      ELSE json_extract(high_percentiles, printf('$[%d]', percentile)) END AS value,
    iif(statistic GLOB 'p*', json_extract(low_percentiles, printf('$[%d]', percentile)), NULL) AS low
  FROM limits AS l JOIN spreads AS s ON s.class = l.class AND s.metric = l.metric
    AND (s.name = l.name OR coalesce(s.name, '') GLOB l.name)
  WHERE NOT EXISTS (SELECT 1 FROM overdue AS o WHERE o.line = l.line AND o.name = s.name)
  UNION ALL
  SELECT line, name, NULL, ns, start_ns, cpu, NULL, ns, NULL FROM overdue
  UNION ALL
  -- A gap that does not say how much it lost could hold any number.
  SELECT line, NULL, gaps, longest_ns, start_ns, cpu, NULL,
    iif(uncounted, NULL, coalesce((SELECT lost FROM summary), lost)), NULL
  FROM limits, (
    SELECT count(*) AS gaps, coalesce(sum(lost), 0) AS lost, count(*) - count(lost) AS uncounted,
      max(end_ns - start_ns) AS longest_ns, start_ns, cpu
    FROM gaps, selection
    WHERE cause NOT IN ('throttled', 'offline', 'suspended') AND end_ns >= from_ns AND start_ns <= to_ns
      AND (all_cpus OR cpu IS NULL OR cpu IN selected_cpus))
  WHERE statistic = 'lost'
), judged AS (
  -- Where some cases are missing, the rest can show only that an upper limit is passed.
  SELECT m.*, shortfall NOT NULL AND NOT (statistic IN ('max', 'count', 'total') AND operator GLOB '<*'
      AND iif(operator = '<', value >= bound, value > bound))
    OR value IS NULL AND statistic IN ('rate', 'load') AS is_unknown,
    coalesce(low < value AND CASE WHEN operator IN ('<', '>=') THEN low < bound AND bound <= value
      WHEN operator = '=' THEN bound BETWEEN low AND value ELSE low <= bound AND bound < value END, 0) AS is_open,
    coalesce(CASE operator WHEN '<' THEN value < bound WHEN '<=' THEN value <= bound
      WHEN '>' THEN value > bound WHEN '>=' THEN value >= bound ELSE value = bound END, 0) AS holds,
    CASE substr(operator, 1, 1) WHEN '<' THEN value WHEN '>' THEN -value ELSE abs(value - bound) END AS badness
  FROM measured AS m JOIN limits USING (line)
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY line ORDER BY holds OR is_moot, is_moot DESC, badness DESC, offender)
      AS place,
    count(*) OVER (PARTITION BY line) AS matched, sum(NOT holds AND NOT is_moot) OVER (PARTITION BY line) AS breached
  FROM (SELECT *, is_unknown OR is_open AS is_moot FROM judged)
)
SELECT l.*, CASE WHEN r.line IS NULL OR is_moot THEN 'error' WHEN holds THEN 'pass' ELSE 'fail' END AS verdict,
  value, coalesce(low, value) AS low, offender, count, max_ns, max_start_ns, max_cpu, coalesce(matched, 0) AS matched,
  coalesce(breached, 0) AS breached,
  CASE statistic WHEN 'count' THEN 'count' WHEN 'lost' THEN 'count' WHEN 'rate' THEN 'per_second'
    WHEN 'load' THEN 'percent' ELSE 'ns' END AS unit,
  CASE WHEN is_unknown THEN coalesce(shortfall, 'only some tasks were recorded, so kernel work has no rate or load')
      || '. Record the whole system'
    WHEN is_open THEN printf('the summary shows only that the %s of %s is from %s to %s. Record without -b', statistic,
      offender, format_duration(low), format_duration(value))
    WHEN r.line NOT NULL THEN NULL
    WHEN NOT a.recorded THEN printf('the trace lacks %s. Record them with: kwork-record -k %s', a.events,
      a.recorder_class)
    WHEN EXISTS (SELECT 1 FROM source_keys AS k WHERE k.class = l.class AND nameless)
      THEN 'it matches nothing, and the trace lacks the symbols of functions. Give --kallsyms'
    ELSE 'it matches nothing' || coalesce('; the commonest names are ' || (SELECT group_concat(name, ', ') FROM (
      SELECT name FROM spreads AS s WHERE s.class = l.class AND s.metric = l.metric
      ORDER BY count DESC, name LIMIT 8)), '')
  END AS problem
FROM limits AS l LEFT JOIN ranked AS r ON r.line = l.line AND place = 1
LEFT JOIN abilities AS a ON a.class = l.class AND a.metric = l.metric;

--: include spreads/quiet-limits

--: [has_scopes] setup
-- The table is there only in the last run.
CREATE TEMP TABLE IF NOT EXISTS scoped_verdicts AS SELECT * FROM verdicts WHERE 0;
INSERT INTO verdicts SELECT * FROM scoped_verdicts;

--: rows
--: row "{_verdict:-5}  {_text}  {_finding}\n"
SELECT line, verdict, text AS "limit", class, offender AS name, metric, statistic,
  iif(typeof(value) = 'real', round(value, 3), value) AS value, operator, bound, unit, count, matched, breached,
  max_ns AS worst_ns, max_start_ns AS worst_start_ns, max_cpu AS worst_cpu, problem,
  iif(typeof(low) = 'real', round(low, 3), low) AS value_low, iif(low < value, 'value', NULL) AS bounds,
  iif(verdict = 'pass', 'ok', upper(verdict)) AS _verdict,
  printf('%!-*s', (SELECT max(length(text)) FROM verdicts), text) AS _text,
  CASE WHEN problem NOT NULL THEN problem
    WHEN statistic = 'lost' AND value AND NOT count THEN printf('%d that are missing from the sums', value)
    WHEN statistic = 'lost' THEN iif(count, printf('%s in %d gap%s; the longest at %s%s',
      coalesce(value, 'an unknown number'),
      count, iif(count = 1, '', 's'), format_time(max_start_ns), ' on CPU ' || max_cpu), 'none')
    WHEN count IS NULL THEN printf('at least %s%s, from %s%s', format_duration(value),
      iif(offender = name, '', ' for ' || offender), format_time(max_start_ns),
      iif(metric = 'delay', ' until the recording ended', ''))
    WHEN count = 0 THEN 'none'
    ELSE printf('%s%s%s; worst of %d: %s at %s%s%s', format_duration(nullif(low, value)) || ' to ',
      CASE unit WHEN 'ns' THEN format_duration(round(value)) WHEN 'count' THEN value
        WHEN 'percent' THEN printf('%.3f%%', value) ELSE printf('%.1f/s', value) END,
      iif(offender = name, '', ' for ' || offender), count, format_duration(max_ns), format_time(max_start_ns),
      ' on CPU ' || max_cpu, iif(matched > 1 AND breached, printf('; %d of %d names fail', breached, matched),
        '')) END AS _finding
FROM verdicts ORDER BY line;

--: text
--: row "\n{summary}\n"
SELECT CASE WHEN min(verdict = 'pass') THEN iif(count(*) = 1, 'The limit holds.',
  printf('All %d limits hold.', count(*)))
  ELSE printf('Of %d limit%s, %d failed%s.', count(*), iif(count(*) = 1, '', 's'), total(verdict = 'fail'),
    ' and ' || nullif(sum(verdict = 'error'), 0) || ' could not be checked') END AS summary
FROM verdicts;

--: include parts/distribution-notes

--: headline
SELECT 'Limits that are breached or in doubt', count(*), 'faults', 1, 'the first is on line ' || min(line)
FROM reported WHERE verdict <> 'pass';

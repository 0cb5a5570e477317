-- One side of diff, as one JSON value in the table profile.

--: include parts/distributions

--: error
SELECT 'the trace has none of the events that diff compares. Record them with: kwork-record'
WHERE NOT EXISTS (SELECT 1 FROM abilities WHERE recorded)
UNION ALL
SELECT 'it spans no time, so it has no rates' FROM span WHERE NOT coalesce(span_ns, 0);

--: setup
-- SQLite may forget that a value is JSON once it leaves a subquery, and would then quote it as a string.
-- So json() marks each list again where it is used.
CREATE TEMP TABLE profile AS
SELECT json_object(
  'span_ns', span_ns,
  'recorded', json((SELECT json_group_array(class || ' ' || metric) FROM abilities WHERE recorded)),
  'has_timers', (SELECT has_delays FROM classes WHERE name = 'hrtimer'),
  'nameless', json((SELECT json_group_array(DISTINCT class) FROM source_keys WHERE nameless)),
  'rows', json((
    SELECT json_group_array(json_array(
      class, name, metric, count, total_ns, json_extract(percentiles, '$[0]'), max_ns, max_start_ns))
    FROM spreads))) AS json
FROM span;

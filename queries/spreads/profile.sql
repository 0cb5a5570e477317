-- What does diff know of one trace? The table outline has one JSON value about the whole of it, and the view
-- own_figures has a row for each class, name and metric.

--: include parts/distributions
--: include spreads/summary-spreads
--: include runs/unpaired-spans
--: include spreads/no-delay

--: error
SELECT 'the trace has none of the events that diff compares. Record them with: kwork-record'
  -- The recorder's default lacks most classes of spans.
  || coalesce((SELECT ' -k ' || group_concat(DISTINCT recorder_class) FROM abilities
    WHERE EXISTS (SELECT 1 FROM chosen_classes WHERE class_is_of_spans(name) AND name <> 'pair')), '')
WHERE NOT EXISTS (SELECT 1 FROM abilities WHERE recorded)
UNION ALL
SELECT 'it spans no time, so it has no rates' FROM span WHERE NOT coalesce(span_ns, 0);

--: setup
-- SQLite may forget that a value is JSON once it leaves a subquery, and would then quote it as a string.
-- So json() marks each list again where it is used.
CREATE TEMP TABLE outline AS
SELECT json_object(
  'span_ns', span_ns,
  'recorded', json((SELECT json_group_array(class || ' ' || metric) FROM abilities WHERE recorded)),
  'has_timers', (SELECT has_delays FROM classes WHERE name = 'hrtimer'),
  'of_some_tasks', (SELECT value = 'some' FROM meta WHERE key = 'recorded_tasks'),
  'of_some_cpus', (SELECT of_some_cpus FROM cover),
  'cpus', (SELECT group_concat(cpu) FROM (SELECT cpu FROM selected_cpus ORDER BY cpu)),
  'nameless', json((SELECT json_group_array(DISTINCT class) FROM source_keys WHERE nameless)),
  'unchosen_spans', json((SELECT json_group_array(name) FROM classes
    WHERE has_runs AND class_is_of_spans(name) AND name NOT IN chosen_classes)),
  'has_unnamed_syscalls', EXISTS (SELECT 1 FROM unnamed_syscalls)) AS json
FROM span;

CREATE TEMP VIEW own_figures AS
SELECT class, name, metric, count, total_ns, max_ns, max_start_ns, rate, CAST(round(load_ns) AS INTEGER) AS load_ns,
  json_extract(percentiles, '$[0]') AS p99_ns, json_extract(low_percentiles, '$[0]') AS p99_low_ns,
  json_extract(high_percentiles, '$[0]') AS p99_high_ns
FROM spreads;

-- What hist --field shows. Its driver has made the view field_values, of the one field of the chosen event.
--
-- distributions() takes no negative number. So it gets the others as they are, each negative one as its complement,
-- which mirrors the buckets, and for the percentiles all of them less the smallest.

--: setup
CREATE TEMP TABLE chosen_tasks (id INTEGER PRIMARY KEY);
INSERT INTO chosen_tasks SELECT id FROM tasks WHERE task_matches(pid, tid);

-- A view can have no parameters.
CREATE TEMP TABLE field_choice AS SELECT coalesce(:tid, :pid) NOT NULL AS filters_tasks;

CREATE TEMP VIEW chosen_values AS
SELECT value, ts, cpu FROM selection AS w CROSS JOIN field_values
WHERE ts BETWEEN w.from_ns AND w.to_ns AND (w.all_cpus OR cpu IN selected_cpus) AND typeof(value) = 'integer'
  AND (task IN chosen_tasks OR NOT (SELECT filters_tasks FROM field_choice))
  AND seq NOT IN (SELECT seq FROM _repeats);

CREATE TEMP TABLE field_sums AS
SELECT count(*) AS count, min(value) AS min, avg(value) AS mean, max(value) AS max,
  distributions(value < 0, iif(value < 0, ~value, value), ts, cpu, '') AS halves
FROM chosen_values;

-- The widest ranges overflow, and then have no percentiles.
CREATE TEMP TABLE field_ranks AS
SELECT json_extract(distributions(0, value - min, ts, cpu, '50,90,99,99.9'), '$[0]') AS json
FROM field_sums CROSS JOIN chosen_values WHERE typeof(max - min) = 'integer';

--: rows
--: group _rank "\n{event} {field}: {count} events\n"
--: group _rank "  p50 {p50}   p90 {p90}   p99 {p99}   p99.9 {p999}   max {max} at {_where}\n\n"
--: row "  {from_value:10} - {to_value:-10} {bucket_count:9} {_percent:6f2}%  |{_bar:-40}|\n"
--: foot "\n"
WITH buckets AS (
  SELECT json_extract(h.value, '$.key') AS is_negative, b.value AS bucket_count,
    iif(b.key, 1 << (b.key - 1), 0) AS low, iif(b.key < 63, 1 << b.key, 9223372036854775807) AS high
  FROM field_sums, json_each(halves) AS h, json_each(h.value, '$.buckets') AS b
), bars AS (
  SELECT iif(is_negative, -high, low) AS from_value, iif(is_negative, -low, high) AS to_value, bucket_count,
    max(bucket_count) OVER () AS tallest
  FROM buckets
)
SELECT :field_event AS event, :field_name AS field, from_value, to_value, bucket_count, count, min, mean,
  min + json_extract(json, '$.percentiles[0]') AS p50, min + json_extract(json, '$.percentiles[1]') AS p90,
  min + json_extract(json, '$.percentiles[2]') AS p99, min + json_extract(json, '$.percentiles[3]') AS p999,
  max, json_extract(json, '$.max_start_ns') AS max_time_ns, json_extract(json, '$.max_cpu') AS max_cpu, 1 AS _rank,
  printf('%s%s', format_time(json_extract(json, '$.max_start_ns')), ' on CPU ' || json_extract(json, '$.max_cpu'))
    AS _where,
  100.0 * bucket_count / count AS _percent,
  substr('########################################', 1, (40 * bucket_count + tallest - 1) / tallest) AS _bar
FROM bars, field_sums, field_ranks WHERE (to_value > min OR bucket_count) AND (from_value <= max OR bucket_count)
ORDER BY from_value;

--: note
SELECT 'no event in the selection has a number in that field' FROM field_sums WHERE NOT count;

--: include parts/task-notes

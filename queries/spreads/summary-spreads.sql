-- Adds what a summary from kwork-record -b tells to the table spreads. It follows parts/distributions.
--
-- A summary knows a percentile only to within a bucket. So low_percentiles and high_percentiles have
-- the bounds between which each one lies, and `percentiles` has NULL wherever those two differ. All other
-- figures are exact. Only a report that includes this part is given a summary, so none takes a bound for a value.

--: setup
CREATE TEMP TABLE summary AS
SELECT value AS has_histograms, (SELECT value FROM meta WHERE key = 'summary_lost') AS lost
FROM meta WHERE key = 'summary_has_histograms';

UPDATE abilities SET recorded = EXISTS (SELECT 1 FROM event_types WHERE name = 'sched_waking'),
  events = 'histograms of tasks, which -b keeps with the class sched'
WHERE class IN ('task', 'wakeup') AND EXISTS (SELECT 1 FROM summary);

-- A summary has no other metrics, and does not say in which task kernel work ran.
UPDATE abilities SET recorded = 0, events = 'single events, which no summary has'
WHERE EXISTS (SELECT 1 FROM summary) AND (metric NOT IN ('runtime', 'delay')
  OR (coalesce(:tid, :pid) NOT NULL AND class NOT IN ('task', 'wakeup', 'hcall')));

CREATE TEMP TABLE ranges AS
WITH selected AS (
  SELECT r.* FROM selection AS w, _summary_ranges AS r
  WHERE start_ns >= w.from_ns AND end_ns <= w.to_ns AND (w.all_cpus OR cpu IN selected_cpus)
), of_tasks(measure, class, metric) AS (
  VALUES ('slice', 'task', 'runtime'), ('woken', 'task', 'delay'), ('preempted', 'task', 'delay'),
    ('since expiry', 'wakeup', 'delay')
)
SELECT * FROM (
  SELECT k.class, iif(measure IN ('run', 'hcall'), 'runtime', 'delay') AS metric, k.key, k.name, NULL AS tid, r.*
  FROM selected AS r JOIN source_keys AS k ON k.id = r.source
  WHERE measure IN ('run', 'hcall', coalesce(:raise, 'first') || ' raise')
    AND (coalesce(:tid, :pid) IS NULL OR r.task IN chosen_tasks)
  UNION ALL
  SELECT class, metric, k.key, k.name, k.tid, r.*
  FROM selected AS r JOIN of_tasks USING (measure) JOIN task_keys AS k ON k.id = r.task)
WHERE (class, metric) IN (SELECT class, metric FROM abilities WHERE recorded);

-- Each value is at least its range's low end and at most its high end. So the Nth value lies between the Nth low end
-- and the Nth high end.
CREATE TEMP TABLE steps AS
SELECT *, sum(count) OVER (PARTITION BY class, metric, key ORDER BY low_ns) AS lows_reached,
  sum(count) OVER (PARTITION BY class, metric, key ORDER BY high_ns) AS highs_reached
FROM (
  SELECT class, metric, key, bucket, sum(count) AS count, min(low_ns) AS low_ns, max(high_ns) AS high_ns
  FROM ranges WHERE NOT is_unfinished GROUP BY class, metric, key, bucket);
CREATE INDEX temp.steps_by_key ON steps (class, metric, key, bucket);

INSERT INTO spreads (class, name, tid, metric, count, total_ns, min_ns, max_ns, max_start_ns, max_cpu, rate, load_ns,
  buckets, percentiles, low_percentiles, high_percentiles)
WITH RECURSIVE numbers(bucket) AS (
  SELECT 0 UNION ALL SELECT bucket + 1 FROM numbers WHERE bucket < 63
), sums AS (
  SELECT * FROM (
    SELECT class, metric, key, name, tid, sum(count) OVER whole AS count, sum(total_ns) OVER whole AS total_ns,
      min(low_ns) OVER whole AS min_ns, high_ns AS max_ns, high_start_ns AS max_start_ns, cpu AS max_cpu,
      max(bucket) OVER whole AS last_bucket,
      row_number() OVER (whole ORDER BY high_ns DESC, high_start_ns NULLS LAST) AS place
    FROM ranges WHERE NOT is_unfinished WINDOW whole AS (PARTITION BY class, metric, key))
  WHERE place = 1
), wanted AS (
  -- Rounded up, `reach` is the nearest rank, with the margin that nearest_rank() has.
  SELECT s.*, p.key AS place_in_list, p.value * s.count / 100.0 - 1e-7 AS reach
  FROM sums AS s, json_each('["' || replace(rtrim(:percents, ','), ',', '","') || '"]') AS p
), bounds AS (
  -- The first value and the last are known exactly.
  SELECT class, metric, key, place_in_list,
    iif(reach > w.count - 1, max_ns, min(low_ns) FILTER (WHERE lows_reached >= reach)) AS low_ns,
    iif(reach <= 1, min_ns, min(high_ns) FILTER (WHERE highs_reached >= reach)) AS high_ns
  FROM wanted AS w JOIN steps USING (class, metric, key)
  GROUP BY class, metric, key, place_in_list ORDER BY class, metric, key, place_in_list
), lists AS (
  SELECT class, metric, key, json_group_array(iif(low_ns = high_ns, low_ns, NULL)) AS exact,
    json_group_array(low_ns) AS lows, json_group_array(high_ns) AS highs
  FROM bounds GROUP BY class, metric, key
)
SELECT class, name, tid, metric, count, total_ns, min_ns, max_ns, max_start_ns, max_cpu, 1e9 * count / span_ns,
  1e9 * total_ns / span_ns,
  (SELECT json_group_array(coalesce((SELECT t.count FROM steps AS t
      WHERE (t.class, t.metric, t.key, t.bucket) = (s.class, s.metric, s.key, n.bucket)), 0))
    FROM numbers AS n WHERE n.bucket <= last_bucket),
  exact, lows, highs
FROM span, sums AS s JOIN lists USING (class, metric, key);

--: note
SELECT 'this summary has no histograms, so a percentile is known only to lie between the shortest and the longest'
FROM summary WHERE NOT has_histograms AND :percents <> '';

SELECT printf('left out because the end of the recording cuts them short: %d wait%s', n, iif(n = 1, '', 's'))
FROM (SELECT total(count) AS n FROM ranges WHERE is_unfinished AND (class = 'task' OR NOT (:of_tasks AND :of_delay)))
WHERE n;

-- Marks the rows of spreads whose longer spans a partial recording may have hidden. It follows parts/distributions.
--
-- A span that may have ended where nothing was recorded has no end. One that was still open when the trace ended is no
-- sign of that, so its task must have gone on. Any CPU or task may end a request or a marked section.

--: [shows_spans] setup
CREATE TEMP TABLE unpaired_spans AS
WITH facts AS (
  -- Where spans nest, a later one may lie inside the open one, so only a lone end shows that this is over.
  SELECT s.class, source, task, cpu, time_ns, missing,
    max(time_ns) FILTER (WHERE missing = 1 OR s.class NOT IN ('function', 'lock', 'marker'))
      OVER (PARTITION BY s.class, iif(s.class = 'marker', NULL, task)) AS latest_ns
  FROM cover CROSS JOIN run_facts CROSS JOIN sources AS s ON s.id = source
  WHERE (of_some_cpus OR of_some_tasks) AND (of_some_cpus OR s.class IN ('block', 'marker'))
    AND class_is_of_spans(s.class) AND s.class <> 'pair'
)
SELECT DISTINCT k.class, k.name FROM selection, facts JOIN source_keys AS k ON k.id = source
WHERE missing = 2 AND (k.class = 'block' OR latest_ns > time_ns) AND time_ns BETWEEN from_ns AND to_ns
  AND (all_cpus OR cpu IN selected_cpus) AND (coalesce(:tid, :pid) IS NULL OR task IN chosen_tasks);

-- A name with no whole span gets a row too, or it would seem never to have run.
INSERT INTO spreads (class, name, metric, count, total_ns, max_ns)
SELECT class, name, metric, 0, 0, 0 FROM unpaired_spans AS u JOIN abilities USING (class)
WHERE recorded AND NOT EXISTS (
  SELECT 1 FROM spreads AS s WHERE (s.class, s.name, s.metric) IS (u.class, u.name, abilities.metric));

UPDATE spreads SET shortfall = 'the recording is partial, and lacks the ends of some of these spans', rate = NULL,
  load_ns = NULL
WHERE EXISTS (SELECT 1 FROM unpaired_spans AS u WHERE (u.class, u.name) IS (spreads.class, spreads.name));

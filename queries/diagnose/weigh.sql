-- Weighs a rule's symptoms against the limits of the latest row of checks. It fills verdicts, and empties symptoms.
--
-- A task stands out if one symptom reaches the limit. It also does if its symptoms add up to limits.total_ns and to a
-- third of its running time, so that it would have been done a quarter sooner. Housekeeping, and a task that has asked
-- to yield with a positive nice value, stand out only if they are stuck.

--: setup
CREATE TEMP VIEW IF NOT EXISTS this_check AS SELECT * FROM checks ORDER BY id DESC LIMIT 1;

DELETE FROM symptoms
WHERE end_ns <= start_ns OR NOT EXISTS (SELECT 1 FROM scope)
  OR iif(task IS NULL, (SELECT is_filtered FROM scope), task NOT IN (SELECT task FROM sufferers));

-- Only the lanes that these symptoms will look at are brought up to date. Their new times are merged with the old.
CREATE TEMP TABLE IF NOT EXISTS due_lanes (lane TEXT, owner INTEGER, PRIMARY KEY (lane, owner)) WITHOUT ROWID;
CREATE TEMP VIEW IF NOT EXISTS due_times AS
SELECT e.rowid AS id, e.* FROM (SELECT 1 FROM due_lanes LIMIT 1) CROSS JOIN unaccounted AS e
CROSS JOIN due_lanes USING (lane, owner);

INSERT OR IGNORE INTO due_lanes
SELECT lane, owner FROM (SELECT 1 FROM symptoms LIMIT 1) CROSS JOIN unaccounted
WHERE CASE lane WHEN 'cpu' THEN owner IN (SELECT cpu FROM symptoms)
  WHEN 'wait' THEN owner IN (SELECT task FROM symptoms WHERE cpu NOT NULL)
  ELSE owner IN (SELECT task FROM symptoms WHERE cpu IS NULL UNION SELECT awaited FROM symptoms) END;
INSERT INTO unaccounted SELECT * FROM accounted WHERE (lane, id) IN (SELECT lane, owner FROM due_lanes);
DELETE FROM accounted WHERE (lane, id) IN (SELECT lane, owner FROM due_lanes);
INSERT INTO accounted
SELECT * FROM (
  SELECT lane, owner, end_ns, max(start_ns, coalesce(max(end_ns) OVER earlier, 0)) AS start_ns FROM due_times
  WINDOW earlier AS (
    PARTITION BY lane, owner ORDER BY start_ns, end_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
WHERE end_ns > start_ns;
DELETE FROM unaccounted WHERE rowid IN (SELECT id FROM due_times);
DELETE FROM due_lanes;

-- Earlier verdicts explain a symptom if they have half of its time in one lane. No disk or lock keeps a task off a CPU.
DELETE FROM symptoms AS s
WHERE EXISTS (SELECT 1 FROM accounted) AND EXISTS (
  SELECT 1 FROM (
    SELECT iif(s.cpu IS NULL, 'task', 'wait') AS lane, s.task AS id
    UNION ALL SELECT 'task', s.awaited UNION ALL SELECT 'cpu', s.cpu) AS l
  WHERE (s.end_ns - s.start_ns) / 2.0 <= (
    SELECT total(max(0, min(a.end_ns, s.end_ns) - max(a.start_ns, s.start_ns))) FROM accounted AS a
    WHERE a.lane = l.lane AND a.id = l.id AND a.end_ns > s.start_ns AND a.end_ns <= coalesce((
      SELECT min(end_ns) FROM accounted WHERE lane = l.lane AND id = l.id AND end_ns >= s.end_ns), s.end_ns)));

CREATE TEMP TABLE IF NOT EXISTS losses (
  root TEXT, task INTEGER, cpu, worst, worst_ns, cost_ns, count, is_minor, limit_ns, stands_out);
CREATE INDEX IF NOT EXISTS temp.losses_by_root ON losses (root, task);
DELETE FROM losses;
INSERT INTO losses
WITH sums AS (
  SELECT root, task, cpu, rowid AS worst, end_ns, max(coalesce(worst_ns, cost_ns, end_ns - start_ns)) AS worst_ns,
    sum(coalesce(cost_ns, end_ns - start_ns)) AS cost_ns, sum(count) AS count
  FROM symptoms GROUP BY root, task, iif(task IS NULL, cpu, NULL)
), graded AS MATERIALIZED (
  SELECT s.*, running_ns, is_realtime AND prio < 100 AS is_urgent,
    coalesce(is_housekeeping OR prio > 120 AND NOT is_filtered, 0) AS is_minor
  FROM scope, (
    SELECT *, (
      SELECT prio FROM priorities AS p WHERE p.task = sums.task AND until_ns > end_ns ORDER BY until_ns) AS prio
    FROM sums) AS s
  LEFT JOIN sufferers USING (task)
), limited AS (
  SELECT p.*,
    adds_up AND NOT is_minor AND cost_ns >= max(l.total_ns, c.total_ns, coalesce(running_ns, 0) / 3) AS is_much,
    coalesce(iif(is_minor, stuck_ns, iif(is_urgent, c.urgent_ns, NULL)), once_ns, noticeable_ns) AS limit_ns
  FROM graded AS p, limits AS l, this_check AS c
)
SELECT root, task, cpu, worst, worst_ns, cost_ns, count, is_minor, limit_ns, is_much OR worst_ns >= limit_ns
FROM limited;

-- Where short symptoms do not add up, they are no part of the cost either.
UPDATE losses SET cost_ns = long.ns, count = long.count
FROM (
  SELECT l.rowid AS id, sum(coalesce(s.cost_ns, end_ns - start_ns)) AS ns, sum(s.count) AS count
  FROM this_check, symptoms AS s CROSS JOIN losses AS l
  WHERE NOT adds_up AND stands_out AND l.root = s.root AND l.task IS s.task AND (l.task NOT NULL OR l.cpu IS s.cpu)
    AND coalesce(s.cost_ns, end_ns - start_ns) >= limit_ns
  GROUP BY l.rowid) AS long
WHERE losses.rowid = long.id;

DELETE FROM verdicts;
INSERT INTO verdicts
SELECT kind, l.root, cause, culprit, l.task, t.tid, awaited, s.cpu, start_ns, end_ns, l.cost_ns, l.count,
  l.worst_ns,
  phrase('task', 'comm', iif(t.tid, coalesce(comm, 'a task'), NULL), 'tid', t.tid, 'prio', format_priority(nullif((
    SELECT prio FROM priorities AS p WHERE p.task = l.task AND until_ns > end_ns ORDER BY until_ns), 120))),
  format_duration(l.cost_ns)
    || iif(l.count > 1, printf(' (%d times, at worst %s)', l.count, format_duration(l.worst_ns)), ''),
  iif(others, printf(' %d other task%s suffered too.', others, iif(others = 1, '', 's')), ''),
  printf('--time %d.%09d,%d.%09d',
    start_ns / 1000000000, start_ns % 1000000000, end_ns / 1000000000, end_ns % 1000000000)
FROM (
  SELECT *, row_number() OVER (PARTITION BY root ORDER BY is_minor, cost_ns DESC, task, worst) AS place,
    count(task) OVER (PARTITION BY root) - (task NOT NULL) AS others
  FROM losses WHERE stands_out) AS l
CROSS JOIN symptoms AS s ON s.rowid = worst CROSS JOIN this_check LEFT JOIN tasks AS t ON t.id = l.task
WHERE place = 1 ORDER BY l.root;

INSERT INTO unaccounted
SELECT lane, CASE lane WHEN 'cpu' THEN cpu WHEN 'task' THEN task ELSE iif(cpu IS NULL, NULL, task) END AS owner,
  end_ns, start_ns
FROM this_check, symptoms CROSS JOIN (SELECT 'task' AS lane UNION ALL SELECT 'wait' UNION ALL SELECT 'cpu')
WHERE root IN (SELECT root FROM verdicts) AND owner NOT NULL AND (holds_cpu OR lane <> 'cpu');

-- The figure is that of the task that came closest to its limit.
UPDATE checks SET figure = (
  SELECT printf('at worst %s, against a limit of %s', format_duration(worst_ns), format_duration(limit_ns))
  FROM losses ORDER BY 1.0 * worst_ns / limit_ns DESC, worst)
WHERE id = (SELECT id FROM this_check) AND EXISTS (SELECT 1 FROM losses);

DELETE FROM symptoms;

-- Where did the time of each path go? The function critical_path() does the walk.
--
-- Needs:  paths (rank, task, from_ns, to_ns)
-- Gives:  path_parts    the rows of critical_path(), with its links
--         worded_parts  the same, with states and causes in the words of task_states
--         route_sums    the parts and the links, summed for each route
--         path_shares   the parts, summed for each task, state and cause, by `place`, largest first
--         call_chains   the `frames` of a `stack` as one line

--: include parts/holders

--: setup
CREATE TEMP TABLE path_parts AS
SELECT p.rank, c.step, c.depth, c.route, c.task, c.start_ns, c.end_ns, c.state, c.absence, c.cpu, c.kind, c.holder,
  c.prio, c.awaited, c.next_route
FROM paths AS p CROSS JOIN critical_path(p.task, p.from_ns, p.to_ns, 1) AS c;

-- A sleep whose start was not seen is unknown to task_states. Here it keeps its cause, since that is what is sought.
CREATE TEMP VIEW worded_parts AS
SELECT p.rowid AS id, rank, step, depth, route, p.task, start_ns, end_ns, p.cpu, p.kind, p.holder, prio, awaited,
  next_route, absence,
  CASE WHEN p.state = 0 THEN 'running' WHEN p.state = 1 THEN 'interrupted' WHEN p.state = 2 THEN 'runnable'
    ELSE coalesce(w.state, 'unknown') END AS state,
  CASE WHEN p.kind NOT NULL THEN h.cause_class WHEN a.state = 5 THEN a.cause_class
    ELSE coalesce(w.cause_class, 'unknown') END AS cause_class,
  CASE WHEN p.kind NOT NULL THEN h.cause WHEN a.state = 5 THEN a.cause ELSE w.cause END AS cause,
  iif(p.kind NOT NULL, h.cause_tid, w.cause_tid) AS cause_tid,
  coalesce(iif(p.kind IN (1, 3), p.holder, NULL), a.source) AS source,
  a.state AS absence_state, w.syscall, w.site, a.stack, a.waker_stack
FROM path_parts AS p
LEFT JOIN holders AS h ON h.kind = p.kind AND h.holder IS p.holder
LEFT JOIN _absences AS a ON a.id = p.absence AND p.state = 3
LEFT JOIN _absence_words AS w ON w.id = p.absence AND p.state = 3;

-- Parts are first summed by their numbers, and the longest of each sum then lends it its words.
CREATE TEMP TABLE route_sums AS
WITH sums AS (
  SELECT p.rowid AS id, max(end_ns - start_ns) AS max_ns, sum(end_ns - start_ns) AS total_ns,
    count(DISTINCT absence) AS count, iif(count(DISTINCT p.cpu) = 1, p.cpu, NULL) AS only_cpu,
    count(DISTINCT w.site) <= 1 AS has_one_site
  FROM path_parts AS p LEFT JOIN _absence_facts AS a ON a.id = p.absence AND p.state = 3 AND next_route IS NULL
  LEFT JOIN _absence_words AS w ON w.id = p.absence AND p.state = 3
  GROUP BY rank, route, next_route, p.state, kind, holder, a.state, a.source, a.cause_task, a.device, a.syscall,
    a.lead_ns IS NULL, iif(a.id, w.site, NULL)
)
SELECT * FROM sums CROSS JOIN worded_parts USING (id);

-- The longest of the sums in a share is its `example`.
CREATE TEMP TABLE path_shares AS
SELECT *, row_number() OVER (
  PARTITION BY rank ORDER BY total_ns DESC, tid, state, cause_class, cause, cause_tid) AS place
FROM (
  SELECT rank, tid, comm, state, cause_class, cause, cause_tid, sum(total_ns) AS total_ns,
    s.id AS example, max(total_ns) AS example_ns, count(DISTINCT coalesce(only_cpu, -1)) = 1 AS has_one_cpu,
    count(DISTINCT coalesce(syscall, '')) = 1 AS has_one_syscall, count(DISTINCT coalesce(site, '')) = 1 AS has_one_site
  FROM route_sums AS s CROSS JOIN tasks AS t ON t.id = s.task
  WHERE awaited IS NULL GROUP BY rank, tid, comm, state, cause_class, cause, cause_tid);

-- The innermost frames are those of the tracer and of the scheduler's switch or wakeup, and are always the same.
CREATE TEMP TABLE call_chains (stack INTEGER PRIMARY KEY, frames TEXT);
INSERT INTO call_chains
WITH used(stack) AS (
  SELECT a.stack FROM path_parts CROSS JOIN _absence_facts AS a ON a.id = absence WHERE a.stack NOT NULL
  UNION
  SELECT waker_stack FROM path_parts CROSS JOIN _absence_facts AS a ON a.id = absence WHERE waker_stack NOT NULL
), firsts AS MATERIALIZED (
  SELECT stack, coalesce((SELECT min(id) + 1 FROM stacks AS s
    WHERE id BETWEEN used.stack AND used.stack + 16 AND s.stack = used.stack AND NOT in_user
      AND symbol IN ('__schedule', 'try_to_wake_up')), stack) AS first
  FROM used
)
SELECT f.stack, (SELECT group_concat(frame, ' < ') FROM (
    SELECT coalesce(symbol, printf('0x%llx', address)) AS frame FROM stacks AS s
    WHERE id >= first AND id < first + coalesce(:max_stack, 8) AND s.stack = f.stack ORDER BY id))
FROM firsts AS f;

-- Who held the CPU during each explained wait? The function cpu_holders() does the sums.
--
-- Needs:  parts/explain-waits, parts/explain-chain
-- Gives:  firings         when and where the hrtimer that ended a sleep fired; fired_ns is NULL if none did
--         legs            the parts of a wait, each on one CPU; timer_late is 1 before that timer fired
--         phases          the legs of a wait, taken together by timer_late
--         causes          the holders in each phase
--         whole_causes    the same for the whole wait, by `place`, largest first. A wait of 0 ns has one empty row.
--         leading_causes  the first 13 of each phase, and with a NULL timer_late of the whole wait. The last stands
--                         for `count` holders: itself and all that follow it.

--: setup
CREATE TEMP TABLE firings (rank INTEGER PRIMARY KEY, fired_ns INTEGER, timer_cpu INTEGER);
INSERT INTO firings
SELECT e.rank, iif(w.timer_lead_ns NOT NULL, max(e.start_ns, coalesce(r.time_ns, e.queued_ns)), NULL), w.waker_cpu
FROM explained AS e LEFT JOIN wait_facts AS w ON w.id = e.wait
LEFT JOIN links AS l ON l.rank = e.rank AND l.depth = 1 LEFT JOIN run_facts AS r ON r.id = l.run;

-- A wait is on its timer's CPU until the wakeup, then on each CPU where it is queued, and on none during a gap.
CREATE TEMP TABLE legs AS
WITH stops AS (
  SELECT rank, id, time_ns, from_cpu AS cpu FROM moves
  UNION ALL
  SELECT rank, NULL, known_ns, cpu FROM explained
), strays AS MATERIALIZED (
  -- If only some tasks were recorded, most migrations were not. These waits began on another CPU than it seems.
  SELECT rank FROM steps AS p JOIN explained AS e USING (rank)
  WHERE (SELECT value = 'some' FROM meta WHERE key = 'recorded_tasks') AND p.step = 'preempt'
    AND p.task = e.task AND p.time_ns = e.queued_ns
    AND p.cpu <> coalesce((SELECT from_cpu FROM moves WHERE rank = e.rank ORDER BY id), e.cpu)
), all_legs(rank, timer_late, cpu, start_ns, end_ns) AS (
  SELECT rank, 1, timer_cpu, start_ns, fired_ns FROM explained JOIN firings USING (rank)
  UNION ALL
  SELECT rank, 0, timer_cpu, fired_ns, queued_ns FROM explained JOIN firings USING (rank)
  UNION ALL
  SELECT rank, 0, iif(rank IN strays, NULL, stops.cpu),
    coalesce(lag(time_ns) OVER (PARTITION BY rank ORDER BY id NULLS LAST), queued_ns), time_ns
  FROM stops JOIN explained USING (rank)
  UNION ALL
  SELECT rank, 0, NULL, known_ns, end_ns FROM explained
)
SELECT l.*, iif(e.wait, e.task, NULL) AS waiter
FROM all_legs AS l JOIN explained AS e USING (rank) WHERE l.end_ns > l.start_ns;
CREATE INDEX temp.legs_by_rank ON legs (rank);

CREATE TEMP TABLE phases AS
SELECT rank, timer_late, json_group_array(json_array(cpu, start_ns, end_ns, 0, waiter)) AS legs
FROM legs GROUP BY rank, timer_late;

CREATE TEMP TABLE throttle_causes AS SELECT source AS timer, cause FROM _throttles GROUP BY source;

CREATE TEMP TABLE leading_causes AS
WITH of_phases AS MATERIALIZED (
  SELECT rank, timer_late, place, source, task, prio, ns, is_throttle, count, idle_ns
  FROM phases AS p CROSS JOIN _leading_holders(p.legs, 13)
), of_two_phases AS MATERIALIZED (
  SELECT rank, json_group_array(json_array(cpu, start_ns, end_ns, 0, waiter)) AS legs
  FROM legs GROUP BY rank HAVING min(timer_late) < max(timer_late)
), shares AS (
  SELECT * FROM of_phases
  UNION ALL
  SELECT rank, NULL, place, source, task, prio, ns, is_throttle, count, idle_ns
  FROM of_phases WHERE rank NOT IN (SELECT rank FROM of_two_phases)
  UNION ALL
  SELECT rank, NULL, place, source, task, prio, ns, is_throttle, count, idle_ns
  FROM of_two_phases AS p CROSS JOIN _leading_holders(p.legs, 13)
)
SELECT h.*, iif(is_throttle, 'throttled', coalesce(s.class, iif(h.task, 'task', 'unknown'))) AS class,
  coalesce(k.cause, s.name, t.comm) AS name, s.num, t.tid
FROM shares AS h LEFT JOIN sources AS s ON s.id = h.source LEFT JOIN tasks AS t ON t.id = h.task
LEFT JOIN throttle_causes AS k ON is_throttle AND timer = h.source;

-- These two are views because few reports need them, and a long queue gives each wait thousands of holders.
CREATE TEMP VIEW causes AS
SELECT p.rank, p.timer_late, h.source, h.task, h.prio, h.ns,
  iif(is_throttle, 'throttled', coalesce(s.class, iif(h.task, 'task', 'unknown'))) AS class,
  coalesce(k.cause, s.name, t.comm) AS name, s.num, t.tid
FROM phases AS p CROSS JOIN cpu_holders(p.legs) AS h
LEFT JOIN sources AS s ON s.id = h.source LEFT JOIN tasks AS t ON t.id = h.task
LEFT JOIN throttle_causes AS k ON is_throttle AND timer = h.source;

CREATE TEMP VIEW whole_causes AS
SELECT e.rank, coalesce(h.place, 1) AS place, h.source, h.task, h.prio,
  coalesce(h.ns, 0) AS ns, coalesce(h.marked_ns, 0) AS timer_late_ns,
  CASE WHEN is_throttle THEN 'throttled' WHEN h.source THEN s.class WHEN h.task THEN 'task' WHEN h.ns THEN 'unknown' END
    AS class,
  coalesce(k.cause, s.name, t.comm) AS name, s.num, t.tid
FROM explained AS e
LEFT JOIN cpu_holders((
  SELECT json_group_array(json_array(cpu, start_ns, end_ns, timer_late, waiter)) FROM legs WHERE rank = e.rank)) AS h
LEFT JOIN sources AS s ON s.id = h.source LEFT JOIN tasks AS t ON t.id = h.task
LEFT JOIN throttle_causes AS k ON is_throttle AND timer = h.source;

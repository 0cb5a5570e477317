-- Picks the events that `script` prints. Their rows come from the ev_ tables, merged by common_seq,
-- and from counter_facts. SQL cannot do that merge, since each table has its own columns.

--: setup
CREATE TEMP TABLE event_matches AS
SELECT p.value AS pattern, e.id
FROM json_each(coalesce(:event, '["*"]')) AS p
LEFT JOIN event_types AS e ON e.event GLOB p.value OR e.name GLOB p.value
  OR (e.is_tracepoint AND e.system IS NULL AND p.value NOT GLOB '*:[*]' AND e.name GLOB substr(p.value, instr(p.value, ':') + 1))
  OR e.id IN (SELECT id FROM counter_types WHERE name GLOB p.value);

CREATE TEMP TABLE chosen_events AS SELECT DISTINCT id FROM event_matches WHERE id NOT NULL;

--: [!event] setup
-- ftrace's stacks are events of their own, which repeat the chain of the event before.
DELETE FROM chosen_events WHERE id IN (SELECT id FROM event_types WHERE name IN ('kernel_stack', 'user_stack'));

--: [event] error
SELECT printf('no event matches -e %s; `kwork-analyze events` lists those in the trace', pattern)
FROM event_matches WHERE id IS NULL;

--: include parts/frame-notes
--: include parts/task-notes

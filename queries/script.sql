-- What does each event say?
--
-- Needs:   Any events.
-- Columns: Those that -F chooses. The driver writes them.
--
-- This file only picks the events. The driver merges their rows from the ev_ tables and from counter_facts, which SQL
-- cannot do, since each table has its own columns.

--: summary Every event as one line, with its fields, symbols and call chain
--: example -e 'irq:*' -F time,event,trace trace.dat
--: order 140
--: driver script
--: takes event
--: option -G --hide-call-graph "show no call chains"
--: option --max-stack FRAMES count "show at most this many frames of each chain"
--: option --ns "in text, show times to the nanosecond"
--: takes name pid tid

--: setup
CREATE TEMP TABLE event_matches AS
SELECT p.value AS pattern, e.id
FROM json_each(coalesce(:event, '["*"]')) AS p
LEFT JOIN event_types AS e ON e.event GLOB p.value OR e.name GLOB p.value
  OR (e.is_tracepoint AND e.system IS NULL AND p.value NOT GLOB '*:[*]'
    AND e.name GLOB substr(p.value, instr(p.value, ':') + 1))
  OR e.id IN (SELECT id FROM counter_types WHERE name GLOB p.value);

CREATE TEMP TABLE chosen_events AS SELECT DISTINCT id FROM event_matches WHERE id NOT NULL;

--: [!event] setup
-- ftrace's stacks are events of their own, which repeat the chain of the event before.
DELETE FROM chosen_events WHERE id IN (SELECT id FROM event_types WHERE name IN ('kernel_stack', 'user_stack'));

--: [event] error
SELECT printf('no event matches -e %s; %s', pattern, iif(pattern IN (SELECT system FROM event_types),
  printf('for that whole system, write -e %Q', pattern || ':*'), '`kwork-analyze events` lists those in the trace'))
FROM event_matches WHERE id IS NULL;

--: include parts/frame-notes
--: include parts/task-notes

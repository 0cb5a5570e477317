-- How many events of each kind does the trace hold?
--
-- Needs:   Any events.
-- Columns: event, count.

--: summary How many events of each kind the trace holds
--: example perf.data
--: order 150
--: takes name
--: sort count count DESC
--: sort name event

--: rows
SELECT event, sum(t.count) AS count
FROM event_totals AS t JOIN event_types AS e ON e.id = t.source
WHERE name_matches(e.event, e.name)
GROUP BY event
ORDER BY /*sort*/ count DESC /*end*/, event;

--: headline
SELECT 'Events a second', CAST(1e9 * (SELECT total(count) FROM reported) / window_ns AS INTEGER), '', 1000,
  (SELECT 'most of ' || event FROM reported ORDER BY count DESC, event LIMIT 1)
FROM scale WHERE (SELECT value FROM meta WHERE key = 'clock_is_time');

-- How many events of each kind the trace holds.

--: sort count count DESC
--: sort name event

--: rows
SELECT event, sum(t.count) AS count
FROM event_totals AS t JOIN event_types AS e ON e.id = t.source
WHERE :name IS NULL OR :name IN (e.event, e.name)
GROUP BY event
ORDER BY /*sort*/ count DESC /*end*/, event;

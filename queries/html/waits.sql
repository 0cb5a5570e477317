-- The page's worst waits. This follows explain, and reads its tables.

--: rows
--: head "waits"
SELECT rank, class, name, tid, cpu, start_ns, end_ns, latency_ns, end_ns - queued_ns AS since_wakeup_ns
FROM explained ORDER BY rank;

--: rows
--: head "causes"
SELECT rank, class, name, tid, ns FROM leading_causes WHERE timer_late IS NULL AND place <= 12 ORDER BY rank, place;

--: rows
--: head "story"
SELECT rank, line FROM story ORDER BY rank, part, place;

--: rows
--: head "places"
SELECT json_array('wait', cpu, tid, start_ns, end_ns) FROM explained ORDER BY rank;

--: rows
--: head "places"
SELECT json_array('leg', l.cpu, NULL, l.start_ns, l.end_ns)
FROM legs AS l JOIN explained AS e USING (rank) WHERE l.cpu <> e.cpu ORDER BY rank, l.start_ns;

-- Adds the place of each row's longest case, so that the timeline keeps its detail there.
--
-- Needs:  longest (cpu, tid, max_start_ns, max_end_ns)

--: rows
--: head "places"
SELECT json_array('link', cpu, tid, max_start_ns, max_end_ns) FROM longest;

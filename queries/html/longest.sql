-- More places around which the page's timeline keeps its detail: the longest runs, delays and waits.

--: rows
--: head "anchors"
SELECT cpu, max_start_ns, max_start_ns + max_ns FROM (
  SELECT * FROM (SELECT * FROM run_totals WHERE count ORDER BY max_ns DESC LIMIT 10)
  UNION ALL SELECT * FROM (SELECT * FROM delay_totals WHERE count AND tag = 0 ORDER BY max_ns DESC LIMIT 10)
  UNION ALL SELECT * FROM (SELECT * FROM wait_totals WHERE count ORDER BY max_ns DESC LIMIT 10)
) ORDER BY max_ns;

-- Says which of the chosen runs were left out, and why.

--: include parts/pasted-window

--: note
WITH left_out AS (
  SELECT total(count) AS count, total(incomplete) AS incomplete, total(crossed) AS crossed
  FROM run_totals JOIN sources AS s ON s.id = source
  WHERE class_matches(s.class) AND name_matches(s.name, s.num)
)
SELECT printf('left out as incomplete, for lack of a start or an end: %d run%s', incomplete,
  iif(incomplete = 1, '', 's'))
FROM left_out WHERE incomplete
UNION ALL
SELECT printf('left out for crossing an edge of --time: %d run%s%s', crossed, iif(crossed = 1, '', 's'),
  (SELECT advice FROM pasted_window))
FROM left_out WHERE crossed
UNION ALL
SELECT 'no whole run lies in the selection' FROM left_out WHERE NOT count AND :name IS NULL;

--: include parts/hidden-work
--: include parts/symbol-hint

-- Says which of the chosen runs were left out, and why.

--: include runs/chosen-totals
--: include runs/pasted-window

--: note
WITH left_out AS (
  SELECT total(count) AS count, total(incomplete) AS incomplete, total(crossed) AS crossed,
    iif(:shows_runs, 'run', 'span') AS noun
  FROM chosen_totals
)
SELECT printf('left out as incomplete, for lack of a start or an end: %d %s%s%s', incomplete, noun,
  iif(incomplete = 1, '', 's'), CASE WHEN :shows_spans IS NULL THEN ''
    WHEN EXISTS (SELECT 1 FROM meta
        WHERE key = 'recorded_cpus' AND value NOT NULL OR key = 'recorded_tasks' AND value = 'some')
      THEN ', such as those that reach outside this partial recording'
    ELSE ', such as those under way when the trace began or ended' END)
FROM left_out WHERE incomplete
UNION ALL
SELECT printf('left out for crossing an edge of --time: %d %s%s%s', crossed, noun, iif(crossed = 1, '', 's'),
  (SELECT advice FROM pasted_window))
FROM left_out WHERE crossed
UNION ALL
SELECT printf('no whole %s lies in the selection', noun) FROM left_out WHERE NOT count AND :name IS NULL;

--: include runs/hidden-work
--: [shows_spans] include runs/span-notes
--: include parts/task-notes
--: include parts/symbol-hint

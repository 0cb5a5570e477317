-- Says which of the chosen runs were left out, and why.

--: include runs/chosen-totals
--: include runs/pasted-window

--: note
WITH left_out AS (
  SELECT total(count) AS count, total(incomplete) AS incomplete, total(crossed) AS crossed,
    CASE WHEN :shows_both THEN 'run or span' WHEN :shows_runs THEN 'run' ELSE 'span' END AS noun,
    CASE WHEN :shows_both THEN 'runs or spans' WHEN :shows_runs THEN 'runs' ELSE 'spans' END AS nouns
  FROM chosen_totals
)
SELECT printf('left out as incomplete, for lack of a start or an end: %d %s%s', incomplete,
  iif(incomplete = 1, noun, nouns), CASE WHEN :shows_spans IS NULL THEN ''
    WHEN EXISTS (SELECT 1 FROM meta
        WHERE key = 'recorded_cpus' AND value NOT NULL OR key = 'recorded_tasks' AND value = 'some')
      THEN ', such as those that reach outside this partial recording'
    ELSE ', such as those under way when the trace began or ended' END)
FROM left_out WHERE incomplete
UNION ALL
SELECT printf('left out for crossing an edge of --time: %d %s%s', crossed, iif(crossed = 1, noun, nouns),
  (SELECT advice FROM pasted_window))
FROM left_out WHERE crossed
UNION ALL
SELECT printf('no whole %s lies in the selection', noun) FROM left_out WHERE NOT count AND :name IS NULL;

--: [by=holder] note
SELECT 'only a lock has a holder, so give -k lock' WHERE NOT class_matches('lock');

--: include runs/hidden-work
--: [shows_spans] include runs/span-notes
--: include parts/task-notes
--: include parts/symbol-hint

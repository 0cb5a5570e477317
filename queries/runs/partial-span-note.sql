-- Says why spans of a partial recording lack an end, and that the whole ones are no fair sample.

--: note
SELECT iif(key = 'recorded_cpus', 'only some CPUs were recorded, and a span may end on any',
    'only some tasks were recorded, and a block request ends in an interrupt of whichever task runs')
  || ', so the spans that lack an end tend to be the longer ones. Record the whole system'
FROM run_totals JOIN sources AS s ON s.id = source, meta
WHERE incomplete AND class_matches(class) AND class_is_of_spans(class) AND NOT class_is_per_cpu(class)
  AND (key = 'recorded_cpus' AND value NOT NULL OR key = 'recorded_tasks' AND value = 'some' AND class = 'block')
ORDER BY key DESC LIMIT 1;

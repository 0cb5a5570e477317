-- Says that the whole spans of a partial recording are no fair sample.

--: note
SELECT 'the recording is partial, so the spans that lack an end tend to be the longer ones. Record the whole system'
FROM run_totals JOIN sources AS s ON s.id = source
WHERE incomplete AND class_matches(class) AND class_is_of_spans(class) AND NOT class_is_per_cpu(class) AND EXISTS (
  SELECT 1 FROM meta
  WHERE key = 'recorded_cpus' AND value NOT NULL OR key = 'recorded_tasks' AND value = 'some' AND class = 'block')
LIMIT 1;

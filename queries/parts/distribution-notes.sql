-- Says what parts/distributions left out.

--: [of_work of_runtime] note
SELECT printf('left out as incomplete, for lack of a start or an end: %d run%s', n, iif(n = 1, '', 's'))
FROM (SELECT total(incomplete) AS n FROM run_totals WHERE source IN (SELECT id FROM source_keys))
WHERE n AND coalesce(:tid, :pid) IS NULL;

--: [of_work] note
SELECT 'some syscalls have only a number, since the trace does not tell its architecture. Give it, as in --arch x86-64'
WHERE EXISTS (SELECT 1 FROM unnamed_syscalls);

--: [shows_spans of_runtime] include runs/partial-span-note
--: [time] include runs/pasted-window

--: [time of_work of_runtime] note
SELECT 'a run that crosses an edge of --time is left out' || advice FROM pasted_window
WHERE EXISTS (SELECT 1 FROM run_totals WHERE crossed AND source IN (SELECT id FROM source_keys));

--: [time of_work of_delay] note
SELECT 'a delay that crosses an edge of --time is left out' || advice FROM pasted_window
WHERE EXISTS (SELECT 1 FROM delay_totals WHERE crossed AND source IN (SELECT id FROM source_keys));

--: [time of_waits] note
SELECT 'a wait that crosses an edge of --time is left out' || advice FROM pasted_window
WHERE EXISTS (SELECT 1 FROM wait_totals WHERE crossed AND task IN (SELECT id FROM task_keys));

--: [of_hcalls] note
SELECT printf('left out as incomplete, for lack of an entry or an exit: %d call%s', n, iif(n = 1, '', 's'))
FROM (SELECT total(incomplete) AS n FROM hcall_totals
  WHERE source IN (SELECT id FROM source_keys) AND (coalesce(:tid, :pid) IS NULL OR task IN chosen_tasks))
WHERE n;

--: [of_waits] include parts/switch-in-note

--: [of_waits] note
SELECT printf(iif((SELECT of_some_cpus OR of_some_tasks FROM cover),
    'left out because their ends were not recorded, so their lengths are unknown: %d wait%s',
    'left out because a gap or the end of the trace cuts them short: %d wait%s'), n, iif(n = 1, '', 's'))
FROM (SELECT total(incomplete) AS n FROM wait_totals
  WHERE task IN (SELECT id FROM task_keys) AND (:of_tasks OR NOT tag))
WHERE n;

--: [task_metrics] note
SELECT printf('left out because the window, missing events or the end of the trace cut them short: %d of the metric %s',
  count(*), metric)
FROM task_times WHERE is_cut GROUP BY metric;

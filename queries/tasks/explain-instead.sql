-- If nothing waited at --at, what may have been meant: a sleep, or a wait nearby?
--
-- Needs:  parts/explain-waits

--: setup
CREATE TEMP TABLE sleepers AS
SELECT comm, tid, iif(state = 5, 'asleep', state_name) AS state_name, time_ns, duration_ns
FROM sought, _absences JOIN tasks AS t ON t.id = task
WHERE NOT EXISTS (SELECT 1 FROM explained) AND coalesce(:tid, :pid, :names) NOT NULL AND task IN chosen_tasks
  AND state IN (1, 2, 3, 5) AND time_ns <= at_end_ns AND time_ns + duration_ns > at_ns
ORDER BY duration_ns DESC, task LIMIT 3;

--: note
SELECT printf('%s (tid %d) was %s then, for %s from %s. To see what it waited for: ', comm, tid, state_name,
    format_duration(duration_ns), format_time(time_ns))
  || command_line(printf('critical-path -t %d --at %s', tid, format_time(:at)))
FROM sleepers;

WITH whole_waits(name, tid, cpu, start_ns, end_ns) AS (
  SELECT comm, tid, cpu, start_ns, time_ns + duration_ns
  FROM sought, timed_waits JOIN tasks AS t ON t.id = task
  WHERE task IN chosen_tasks AND (preemptions_too OR NOT preempted)
  UNION ALL
  SELECT name, NULL, cpu, time_ns - delay_ns, time_ns FROM run_facts JOIN sources AS s ON s.id = source
  WHERE source IN chosen_sources
)
SELECT printf('the nearest wait is that of %s%s, for %s: --at %s', name, ' (tid ' || tid || ')',
  format_duration(end_ns - start_ns), format_time(start_ns))
FROM selection AS w, whole_waits
WHERE NOT EXISTS (SELECT 1 FROM explained) AND NOT EXISTS (SELECT 1 FROM sleepers)
  AND start_ns >= w.from_ns AND end_ns <= w.to_ns AND (w.all_cpus OR cpu IN selected_cpus)
ORDER BY max(start_ns - :at, :at - end_ns), start_ns LIMIT 1;

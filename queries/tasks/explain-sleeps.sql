-- Did a chosen task lose far more time asleep than in any wait for a CPU?
--
-- Needs:  parts/explain-waits

-- A sleep that a timer or an interrupt ends is most often meant, so only those for a task or in state D count.
--: note
SELECT printf('these are waits for a CPU. %s (tid %d) was %s for longer, %s from %s. To see what it waited for: ',
    comm, tid, state_name, format_duration(duration_ns), format_time(time_ns))
  || command_line(printf('critical-path -t %d --at %s', tid, format_time(time_ns)))
FROM (
  SELECT a.* FROM selection AS w, sought, _absences AS a
  WHERE preemptions_too AND task IN chosen_tasks AND lead_ns NOT NULL AND (state = 2 OR (state = 1 AND cause_task))
    AND time_ns >= w.from_ns AND time_ns + duration_ns <= w.to_ns AND (w.all_cpus OR cpu IN selected_cpus)
    AND duration_ns > 2 * (SELECT max(latency_ns) FROM explained)
  ORDER BY duration_ns DESC, time_ns LIMIT 1) AS longest
JOIN tasks AS t ON t.id = task;

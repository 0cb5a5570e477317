-- Notes on -p and -t. Where a task's process is unknown, -p takes its tid.

--: [pid] note
SELECT 'the trace does not tell the process of every task; for those it does not, -p matches the tid'
FROM tasks WHERE pid IS NULL LIMIT 1;

--: note
SELECT 'no task in the trace matches ' || iif(:pid IS NULL, '-t', iif(:tid IS NULL, '-p', '-p and -t'))
WHERE coalesce(:pid, :tid) IS NOT NULL AND NOT EXISTS (
  SELECT 1 FROM tasks
  WHERE task_matches(pid, tid));

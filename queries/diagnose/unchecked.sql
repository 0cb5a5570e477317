-- What could diagnose not check, and what did it see in the rest?
--
-- Gives:  unchecked         a row for each kind and each thing that the trace lacks for it
--         fuller_recording  one row with the command that would record all of that, if anything is unchecked
--         figures           what each check saw

--: setup
CREATE TEMP TABLE lacks AS
WITH lacking(need, class, reason) AS (
  SELECT name, name, printf('the trace has no events of the class %s', name) FROM classes WHERE NOT has_runs
  UNION ALL
  SELECT 'sched', 'sched', CASE
    WHEN (SELECT value IS NULL FROM meta WHERE key = 'switch_source') THEN 'the trace has no context switches'
    WHEN (SELECT value FROM meta WHERE key = 'skewed') THEN 'the clocks in the trace disagree'
    WHEN NOT (SELECT value FROM meta WHERE key = 'timeline_has_tasks')
      THEN 'the trace does not show when a task gets a CPU'
    WHEN NOT EXISTS (SELECT 1 FROM event_types WHERE name IN ('sched_waking', 'sched_wakeup'))
      THEN 'the trace has no wakeups' END
)
SELECT c.id, kind, class, reason FROM scope, checks AS c JOIN lacking ON instr(',' || needs || ',', ',' || need || ',')
WHERE reason NOT NULL
UNION ALL
SELECT id, kind, NULL, iif((SELECT NOT value FROM meta WHERE key = 'clock_is_time'),
  'the trace''s clock does not count time', 'no time passes in what is selected')
FROM checks WHERE NOT EXISTS (SELECT 1 FROM scope);

-- A default recording has every class but these.
CREATE TEMP TABLE extra_classes AS
SELECT name FROM classes WHERE name IN ('syscall', 'lock', 'cstate', 'kvm', 'function', 'timerlat', 'osnoise');

INSERT INTO unchecked
SELECT kind, reason, 'kwork-record -k all' || iif(class IN extra_classes, ',' || class, '')
FROM lacks GROUP BY kind, reason ORDER BY class IS NOT 'sched', min(id);

-- Events of the classes that are there must be recorded again, since one recording has to show them all.
CREATE TEMP TABLE fuller_recording AS
SELECT 'kwork-record -k all' || coalesce((
  SELECT group_concat(',' || name, '') FROM extra_classes
  WHERE EXISTS (SELECT 1 FROM checks WHERE instr(',' || needs || ',', ',' || name || ','))), '') AS record_command
WHERE EXISTS (SELECT 1 FROM unchecked);

CREATE TEMP TABLE figures AS
SELECT id, kind, subject, coalesce(figure, 'none') AS figure FROM checks
WHERE figure NOT NULL OR id NOT IN (SELECT id FROM lacks);

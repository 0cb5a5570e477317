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
  SELECT 'sched', 'sched', coalesce((SELECT reason FROM no_states),
    iif(EXISTS (SELECT 1 FROM event_types WHERE name IN ('sched_waking', 'sched_wakeup')), NULL,
      'the trace has no wakeups'),
    (SELECT 'only some tasks were recorded' FROM meta WHERE key = 'recorded_tasks' AND value = 'some'),
    (SELECT 'only some CPUs were recorded' FROM meta WHERE key = 'recorded_cpus' AND value NOT NULL))
)
SELECT c.id, kind, class, reason FROM scope, checks AS c JOIN lacking ON instr(',' || needs || ',', ',' || need || ',')
WHERE reason NOT NULL
UNION ALL
SELECT id, kind, NULL, iif((SELECT NOT value FROM meta WHERE key = 'clock_is_time'),
  'the trace''s clock does not count time', 'no time passes in what is selected')
FROM checks WHERE NOT EXISTS (SELECT 1 FROM scope);

-- One recording has to show everything, so it takes the classes that this trace has too.
CREATE TEMP TABLE fuller_recording AS
SELECT 'kwork-record -k all' || coalesce((
  SELECT group_concat(',' || name, '') FROM classes
  WHERE NOT class_is_recorded_by_default(name)
    AND EXISTS (SELECT 1 FROM checks WHERE instr(',' || needs || ',', ',' || name || ','))), '') AS record_command
WHERE EXISTS (SELECT 1 FROM lacks) OR EXISTS (SELECT 1 FROM unchecked);

INSERT INTO unchecked
SELECT kind, reason, 'kwork-record -k all' || iif(class_is_recorded_by_default(class), '', coalesce(',' || class, ''))
FROM lacks GROUP BY kind, reason ORDER BY class IS NOT 'sched', min(id);

-- A mistyped name must not pass for a healthy task.
INSERT INTO unchecked
SELECT DISTINCT kind, 'no task in the trace is the one asked for', NULL FROM scope, checks
WHERE is_filtered AND kind <> 'loss' AND NOT EXISTS (SELECT 1 FROM sufferers);

CREATE TEMP TABLE figures AS
SELECT id, kind, subject, coalesce(figure, 'none') AS figure FROM checks
WHERE figure NOT NULL OR id NOT IN (SELECT id FROM lacks);

DELETE FROM figures WHERE kind IN (SELECT kind FROM unchecked WHERE record_command IS NULL);

-- That a trace is whole says nothing of the machine's health.
DELETE FROM figures WHERE NOT EXISTS (SELECT 1 FROM figures WHERE kind <> 'loss');

-- The table unfit_states has a row if a database cannot give the states of tasks.

--: setup
-- An older database has a stored timeline, and gets its absences from a replay of its events. The two fit together only
-- if the replay sees the same switches, and perf's own records of those were not stored.
CREATE TEMP TABLE IF NOT EXISTS unfit_states AS
SELECT 'an older version made this database, and it lacks some of what the states of tasks rest on; '
  || 'import the trace again' AS reason
FROM pragma_user_version WHERE iif(user_version >= 3, 0, -- With AND, SQLite would run the scan first.
  (SELECT value = 'switch records' FROM meta WHERE key = 'switch_source') OR EXISTS (
    SELECT 1 FROM (
      SELECT task, time_ns, duration_ns FROM timeline_facts WHERE task IN (SELECT id FROM tasks WHERE tid > 0)
      UNION ALL
      SELECT task, time_ns, duration_ns FROM _absence_facts)
    GROUP BY task HAVING sum(duration_ns) <> max(time_ns + duration_ns) - min(time_ns)));

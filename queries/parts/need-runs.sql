-- Refuses a trace with the runs of none of the classes that -k chooses.

--: needs clock

--: error
SELECT printf('the trace lacks the events for this report: %s. Record them with: kwork-record -k %s',
  group_concat(run_events, '; '), group_concat(name, ','))
FROM classes WHERE class_matches(name)
GROUP BY 'all' HAVING NOT max(has_runs);

--: [kwork !all_classes] note
SELECT printf('no %s rows, for want of %s', name, run_events)
FROM classes WHERE name IN (SELECT value FROM json_each(:kwork)) AND NOT has_runs;

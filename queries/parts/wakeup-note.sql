-- Says so if delays after a sleep cannot be known.

--: note
SELECT 'the trace has no sched:sched_waking or sched:sched_wakeup events, so only delays after a preemption are known'
WHERE NOT EXISTS (SELECT 1 FROM event_types WHERE name IN ('sched_waking', 'sched_wakeup'));

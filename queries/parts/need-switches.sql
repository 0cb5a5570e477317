-- Refuses a trace with no context switches.

--: error
SELECT 'the trace has no sched:sched_switch events. Record them with: kwork-record -k sched'
FROM meta WHERE key = 'switch_source' AND value IS NULL;

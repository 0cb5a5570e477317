-- Says so if the trace shows only the switches from its tasks.

--: note
SELECT 'the trace shows a task getting a CPU only from another recorded task, so most waits and stays are missing. '
  || 'Record with perf''s --switch-events or -a'
FROM meta WHERE key = 'lacks_switch_ins' AND value;

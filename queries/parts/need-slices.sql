-- Refuses a trace that shows only when tasks leave a CPU.

--: error
SELECT 'context-switches samples do not show when a task gets a CPU. Record sched:sched_switch and wakeups with: '
  || 'kwork-record -k sched'
FROM meta WHERE key = 'switch_source' AND value = 'context-switches samples';

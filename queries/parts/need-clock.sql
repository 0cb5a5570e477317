-- Refuses a trace whose clock does not count time.

--: error
SELECT printf('its clock (%s) does not count time, so it has no durations. Record with a clock such as local or mono; '
  || 'events, switches and sql still work',
  coalesce((SELECT value FROM meta WHERE key = 'clock'), 'none'))
FROM meta WHERE key = 'clock_is_time' AND NOT value;

-- Refuses a trace whose clock does not count time.

--: error
SELECT printf('its clock (%s) does not count time, so it has no durations. Record with a clock such as local or mono; '
  || 'events, switches and sql still work',
  coalesce((SELECT value FROM meta WHERE key = 'clock'), 'none'))
FROM meta WHERE key = 'clock_is_time' AND NOT value AND :kwork IS NOT '["function"]';

-- function_graph measures each call itself, and by default its text has no time stamps.
--: warning
SELECT 'the trace has no clock that counts time, so the calls have their durations but no true start or end'
FROM meta WHERE key = 'clock_is_time' AND NOT value AND :kwork IS '["function"]';

-- Warns of a clock that does not count time, before SQL that may take its ticks for nanoseconds.

--: warning
SELECT printf('the trace''s clock (%s) does not count time, so its times and durations are not nanoseconds',
  coalesce((SELECT value FROM meta WHERE key = 'clock'), 'none'))
FROM meta WHERE key = 'clock_is_time' AND NOT value;

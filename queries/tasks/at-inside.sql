-- Refuses an --at that lies outside the trace.

--: error
SELECT printf('--at %s lies outside the trace, which spans %s,%s',
  format_time(:at), format_time(first_ns), format_time(last_ns))
FROM (SELECT value AS first_ns FROM meta WHERE key = 'first_ns'),
  (SELECT value AS last_ns FROM meta WHERE key = 'last_ns')
WHERE :at + 999 < first_ns OR :at > last_ns;

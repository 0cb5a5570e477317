-- If --time looks copied from a report, the table pasted_window has advice for a note on what crossed its edge.
-- Reports cut times to microseconds, so a run ends up to 1 us after its printed end. Its printed start plus its
-- rounded length may fall short by up to 2 us.

--: setup
CREATE TEMP TABLE IF NOT EXISTS pasted_window AS
SELECT printf('. Reports cut times to microseconds; if this window is copied from one, --time %s,%s holds all of it',
  format_time(:from_ns), format_time(:to_ns + iif(typed GLOB '*,+*', 2000, 1000))) AS advice
FROM (SELECT replace(replace(:time, ' ', ''), 's', '') AS typed, '[0-9][0-9][0-9][0-9][0-9][0-9]' AS six_digits)
WHERE typed NOT GLOB '*[:%@]*' AND typed NOT GLOB '+*'
  AND (typed GLOB '*,*.' || six_digits OR typed GLOB '*.' || six_digits || ',+*');

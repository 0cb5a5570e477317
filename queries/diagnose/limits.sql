-- The limits of diagnose, each with its reason. --param changes one, as in --param urgent=200us.
--
-- Gives:  scope   the window. It has no row if the trace has no time in it, and then no rule finds anything
--         limits  one row

--: error
-- A bare number is nanoseconds, so a small one is a forgotten unit.
SELECT printf('--param %s takes a duration of 1us or more, such as 5ms', key)
FROM json_each(json_object('urgent', :urgent, 'tick', :tick, 'noticeable', :noticeable, 'stuck', :stuck))
WHERE type <> 'null' AND NOT (type = 'integer' AND value >= 1000);

--: setup
CREATE TEMP TABLE scope AS
SELECT *, to_ns - from_ns AS span_ns, coalesce(:tid, :pid, :names) NOT NULL AS is_filtered,
  iif(is_cut, printf(' --time %d.%09d,%d.%09d',
    from_ns / 1000000000, from_ns % 1000000000, to_ns / 1000000000, to_ns % 1000000000), '') AS window_option
FROM (
  SELECT max(w.from_ns, first.value) AS from_ns, min(w.to_ns, last.value) AS to_ns, all_cpus,
    w.from_ns > first.value OR w.to_ns < last.value AS is_cut
  FROM selection AS w, meta AS first, meta AS last WHERE first.key = 'first_ns' AND last.key = 'last_ns')
WHERE to_ns > from_ns AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'clock_is_time' AND NOT value);

CREATE TEMP TABLE limits AS
SELECT *,
  -- Short delays matter once they add up to 100 ms, which a person feels as a lag. In a short window, such as one
  -- request, a fifth of it is enough. In a long one they must reach 2% of it, or every long trace would have findings.
  max(tick_ns, min(2 * noticeable_ns, span_ns / 5), span_ns / 50) AS total_ns
FROM (
  SELECT span_ns,
    -- This is a whole cycle of a 1 kHz control loop. Nothing shorter is looked at singly.
    coalesce(:urgent, 1000000) AS urgent_ns,
    -- This is the longest period of the tick, at HZ=100. A handler that runs for longer loses ticks, a timer that is
    -- later is worse than one that counts ticks, and even a spinning disk answers sooner.
    coalesce(:tick, 10000000) AS tick_ns,
    -- This is over twice the 24 ms in which the fair scheduler means to serve every task, and three frames at 60 Hz.
    coalesce(:noticeable, 50000000) AS noticeable_ns,
    -- Housekeeping is meant to yield, and nobody waits for it. After ten times as long it counts as stuck.
    coalesce(:stuck, 500000000) AS stuck_ns
  FROM scope);

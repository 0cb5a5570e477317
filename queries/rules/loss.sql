-- Is so much of the trace missing that a fault may hide in it?
--
-- It stands out if 1% of the events, or of one CPU's time, is missing: from there on not even a p99 can be trusted.
-- The cost is the time that the worst CPU lacks.

--: setup
INSERT INTO phrases VALUES
  ('loss', 'The trace lacks {ns} of CPU {cpu}, {share:f1}% of its time, {why}.'),
  ('loss', 'The trace lacks {ns}, {share:f1}% of its time, {why}.'),
  ('loss', 'The trace has gaps of unknown length, {why}.'),
  ('loss by lost', 'since {lost} events were lost in all. Record with a larger buffer, or fewer classes'),
  ('loss by lost', 'since events were lost. Record with a larger buffer, or fewer classes'),
  ('loss by overwritten', 'since its ring buffer was overwritten. Use --time for the rest, or a larger buffer'),
  ('loss by damaged', 'since the file is damaged');

-- A gap that only touches the window takes nothing from it. One that crosses its edge takes a share of its events.
CREATE TEMP TABLE holes AS
SELECT cpu, cause, lost, max(start_ns, from_ns) AS start_ns, min(end_ns, to_ns) AS end_ns,
  coalesce(1.0 * (min(end_ns, to_ns) - max(start_ns, from_ns)) / (end_ns - start_ns), 1) AS share_inside
FROM scope, gaps
WHERE cause IN ('lost', 'overwritten', 'damaged') AND share_inside > 0 AND end_ns >= from_ns AND start_ns <= to_ns
  AND (all_cpus OR cpu IS NULL OR cpu IN selected_cpus);

-- Gaps may overlap, and their time counts once.
CREATE TEMP TABLE worst_loss AS
SELECT cpu, cause, start_ns, end_ns, sum(new_ns) AS cost_ns, max(end_ns - start_ns) AS worst_ns,
  (SELECT iif(count(lost) = count(*), sum(lost), NULL) FROM holes WHERE cause = 'lost') AS lost
FROM (
  SELECT *, max(0, end_ns - max(start_ns, coalesce(max(end_ns) OVER earlier, 0))) AS new_ns FROM holes
  WINDOW earlier AS (PARTITION BY cpu ORDER BY start_ns, end_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
GROUP BY cpu ORDER BY cost_ns DESC, cpu LIMIT 1;

INSERT INTO checks (kind, subject, figure) VALUES ('loss', 'time missing from the trace', (
  SELECT printf('%.2f%% of one CPU, against a limit of 1%%', 100.0 * cost_ns / span_ns) FROM worst_loss, scope));

INSERT INTO suspects
SELECT 'loss', 'loss', cause, NULL, cpu, start_ns, end_ns, cost_ns,
  phrase('loss', 'ns', format_duration(nullif(cost_ns, 0)), 'cpu', cpu, 'share', 100.0 * cost_ns / span_ns,
    'why', phrase('loss by ' || cause, 'lost', iif(lost > 1, lost, NULL))),
  'info'
FROM worst_loss, scope
WHERE cost_ns >= span_ns / 100.0
  OR (SELECT total(lost * share_inside) FROM holes) >= (SELECT total(count) FROM event_types) / 99;

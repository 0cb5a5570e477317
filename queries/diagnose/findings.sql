-- Runs the rules of diagnose, and ranks what they find. docs/diagnose.md says how to write a rule.
--
-- Gives:  findings   (rank, kind, tid, cause, cost_ns, start_ns, end_ns, summary, next_command, cpu, comm)
--         unchecked  (kind, reason, record_command)
--         figures    (id, kind, subject, figure), what each check looked at
--
-- Time that one rule has reported is hidden from the later ones, so causes come before their effects.

--: include tasks/words
--: include diagnose/tables
--: include diagnose/limits
--: include diagnose/evidence

--: include rules/loss
--: include rules/inversion
--: include rules/throttling
--: include rules/flood
--: include rules/reclaim
--: include rules/disk
--: include rules/late-timer
--: include rules/long-handler
--: include rules/starvation
--: include rules/imbalance
--: include rules/lock
--: include-users rules
--: include rules/blocked

--: setup
-- Of the suspects with one root, the first stands for all. Only one that costs over twice as much is more than its
-- echo. That one replaces the first if they are of one kind.
CREATE TEMP TABLE findings AS
SELECT row_number() OVER (ORDER BY cost_ns DESC, s.rowid) AS rank, kind, t.tid, cause, cost_ns, start_ns, end_ns,
  summary, command_line(evidence) AS next_command, cpu, t.comm
FROM suspects AS s LEFT JOIN tasks AS t ON t.id = s.task
WHERE NOT EXISTS (
  SELECT 1 FROM suspects AS other
  WHERE other.root = s.root AND iif(other.rowid < s.rowid, other.cost_ns >= s.cost_ns / 2,
    other.kind = s.kind AND s.cost_ns < other.cost_ns / 2));

--: include diagnose/unchecked

-- The tables through which a rule of diagnose reports.

--: setup
-- A rule starts by saying what it checks. The latest row is the one that diagnose/weigh applies.
CREATE TEMP TABLE checks (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL, -- What is measured, in a few words.
  needs TEXT DEFAULT '', -- The classes that must be recorded, between commas.
  once_ns INTEGER, -- One symptom of this length stands out; NULL for limits.noticeable_ns.
  urgent_ns INTEGER, -- The same for a real-time task; NULL if it is no different.
  adds_up INTEGER DEFAULT 1, -- 1 if many shorter symptoms stand out too.
  total_ns INTEGER DEFAULT 0, -- They must add up to this, if it is more than limits.total_ns.
  holds_cpu INTEGER DEFAULT 0, -- 1 if a symptom explains what else goes wrong on its CPU meanwhile.
  figure TEXT -- What was seen, for a trace in which nothing stands out.
);

-- It then lists the times at which that fault cost somebody time.
CREATE TEMP TABLE symptoms (
  root TEXT NOT NULL, -- Symptoms with one root make one finding.
  cause TEXT, -- What the finding names as its cause.
  culprit, -- Whatever the rule will need for its sentence.
  task INTEGER, -- The row in tasks of who suffers; NULL if nobody in particular does.
  awaited INTEGER, -- A task that it waits for, and whose own trouble would explain this.
  cpu INTEGER, -- The CPU that it wants; NULL if it wants none.
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  cost_ns INTEGER, -- NULL for all the time between.
  count INTEGER DEFAULT 1, -- A row may be a sum. Its times are then those of the worst,
  worst_ns INTEGER -- and this is the cost of that one.
);

-- diagnose/weigh gives back a row for each root that stands out, with the task that suffers most and its worst symptom.
CREATE TEMP TABLE verdicts (
  kind, root, cause, culprit, task, tid, awaited, cpu, start_ns, end_ns, cost_ns, count, worst_ns,
  who, -- The task, in words.
  amount, -- The cost, in words, with the count and the worst.
  others, -- A sentence about the other sufferers, or an empty text.
  time_option -- The --time of the worst symptom.
);

-- The rule ends by putting those into words.
CREATE TEMP TABLE suspects (
  kind TEXT NOT NULL, root TEXT, cause TEXT, task INTEGER, cpu INTEGER, start_ns INTEGER, end_ns INTEGER,
  cost_ns INTEGER, summary TEXT NOT NULL,
  evidence TEXT NOT NULL -- The words between `kwork-analyze` and the input, in the command that shows it.
);
CREATE INDEX temp.suspects_by_root ON suspects (root);

-- These are the times that a verdict has explained. Those of one lane never overlap. The lane 'task' has all of a
-- task's, 'wait' only those in which it wanted a CPU, and 'cpu' those in which the fault held that CPU.
CREATE TEMP TABLE accounted (
  lane TEXT, id INTEGER, end_ns INTEGER, start_ns INTEGER, PRIMARY KEY (lane, id, end_ns)) WITHOUT ROWID;

-- Such times stay here, unsorted and overlapping, until a later rule has a symptom in their lane.
CREATE TEMP TABLE unaccounted (lane TEXT, owner INTEGER, end_ns INTEGER, start_ns INTEGER);

CREATE TEMP TABLE unchecked (kind TEXT, reason TEXT, record_command TEXT);

-- What several rules of diagnose look at, clipped to the window.
--
-- Gives:  sufferers       the tasks that -t, -p and -n choose
--         priorities      each task's priority until `until_ns`. spell_words names the task with it
--         named_cgroups   tasks' stays in cgroups other than the root
--         long_waits      waits for a CPU, and with `is_timer` for a timer that was due, by who held the CPU
--         hogs            the tasks that have kept another waiting for a noticeable time
--         long_sleeps     blocked times, and other sleeps that a task ended and that may be for a lock
--         stalls          spans of the classes lock and reclaim. The short ones of a task and a name are summed
--         handlers        the sources that interrupt, and their long_runs in the whole trace
--         machine_stalls  a row if the machine as a whole seems to stall

--: include tasks/states-fit

--: setup
-- Without these there are no waits or sleeps to look at.
CREATE TEMP TABLE no_states AS
SELECT reason FROM (
  SELECT CASE WHEN (SELECT value IS NULL FROM meta WHERE key = 'switch_source') THEN 'the trace has no context switches'
    WHEN (SELECT value FROM meta WHERE key = 'skewed') THEN 'the clocks in the trace disagree'
    WHEN NOT (SELECT value FROM meta WHERE key = 'timeline_has_tasks')
      THEN 'the trace does not show when a task gets a CPU'
    ELSE (SELECT reason FROM unfit_states) END AS reason)
WHERE reason NOT NULL;

-- A trace does not mark kernel threads, so they go by their names. The recorders count as housekeeping too. A task
-- that the user has asked about never does.
CREATE TEMP TABLE sufferers (task INTEGER PRIMARY KEY, is_housekeeping, running_ns, is_realtime);
INSERT INTO sufferers
SELECT id, NOT is_filtered AND coalesce(comm, '') REGEXP '^(kworker/|irq/[0-9]|jbd2/|xfsaild/|rcu[a-z_]*($|/)|'
    || '(ksoftirqd|ktimers|ktimersoftd|migration|cpuhp|watchdog|irq_work|idle_inject|timerlat|osnoise)/[0-9]|'
    || 'sugov:|k(swapd|compactd)[0-9]|(kthreadd|khugepaged|ksmd|ext4lazyinit|kwork-record|trace-cmd|perf)$)',
  coalesce(ns, 0), 0
FROM scope, tasks
LEFT JOIN (SELECT task, sum(total_ns) AS ns FROM timeline_totals WHERE tag = 0 GROUP BY task) ON task = id
WHERE tid > 0 AND name_matches(comm, tid) AND task_matches(pid, tid);

CREATE TEMP TABLE priorities (
  task INTEGER, since_ns, until_ns INTEGER, prio, PRIMARY KEY (task, until_ns)) WITHOUT ROWID;
INSERT OR IGNORE INTO priorities SELECT task, since_ns, until_ns, prio FROM scope CROSS JOIN _priority_spells();

-- A task that raises its own priority has it for all of that turn, but it did not have it while it waited for the turn.
INSERT OR IGNORE INTO priorities
SELECT task, end_ns, end_ns + 1, prio
FROM (SELECT task, prio, time_ns + duration_ns AS end_ns FROM limits CROSS JOIN wait_facts
  WHERE duration_ns >= urgent_ns) AS w
WHERE prio > (SELECT prio FROM priorities AS p WHERE p.task = w.task AND until_ns > end_ns ORDER BY until_ns);

CREATE TEMP TABLE best_priorities (task INTEGER PRIMARY KEY, best_prio INTEGER);
INSERT INTO best_priorities SELECT task, min(prio) FROM priorities GROUP BY task;

-- A task that has a real-time priority only for moments has inherited it through a lock.
UPDATE sufferers SET is_realtime = 1
WHERE task IN (SELECT task FROM priorities, limits WHERE prio < 100 AND until_ns - since_ns >= noticeable_ns);

CREATE TEMP VIEW spell_words AS
SELECT task, until_ns,
  phrase('task', 'comm', coalesce(comm, 'a task'), 'tid', tid, 'prio', format_priority(nullif(prio, 120))) AS words
FROM priorities CROSS JOIN tasks ON id = task;

CREATE TEMP TABLE named_cgroups AS SELECT * FROM _memberships WHERE cgroup <> '/';
CREATE INDEX temp.named_cgroups_by_task ON named_cgroups (task, start_ns);

-- Each wait goes to the rule for the sort of holder that had most of it.
CREATE TEMP TABLE all_long_waits AS
SELECT task, cpu, start_ns, end_ns, ns, is_timer, tasks_ns, hog, hog_ns, hog_prio, handler, handler_ns, idle_ns,
  unknown_ns,
  CASE max(tasks_ns, interrupts_ns, idle_ns, unknown_ns, ns - tasks_ns - interrupts_ns - idle_ns - unknown_ns)
    WHEN interrupts_ns THEN 'interrupts' WHEN tasks_ns THEN 'tasks' WHEN idle_ns THEN 'idle'
    WHEN unknown_ns THEN 'unknown' ELSE 'throttled' END AS held_by,
  coalesce((
    SELECT prio FROM priorities AS p WHERE p.task = w.task AND until_ns > end_ns ORDER BY until_ns), 120) AS prio
FROM (SELECT *, end_ns - start_ns AS ns FROM limits CROSS JOIN _long_waits(urgent_ns)) AS w
WHERE NOT EXISTS (SELECT 1 FROM no_states);
CREATE INDEX temp.long_waits_by_task ON all_long_waits (task, end_ns);

CREATE TEMP VIEW long_waits AS SELECT * FROM all_long_waits WHERE +task IN (SELECT task FROM sufferers);

-- Whatever runs for that long meets some slow interrupts and short waits, and has no deadline to miss by them.
CREATE TEMP TABLE hogs AS
SELECT DISTINCT hog AS task FROM scope, limits, all_long_waits
WHERE NOT is_filtered AND NOT is_timer AND hog_ns >= noticeable_ns;

CREATE TEMP TABLE long_sleeps AS
SELECT id, task, cpu, state = 2 AS is_blocked, max(time_ns, from_ns) AS start_ns,
  min(time_ns + duration_ns, to_ns) AS end_ns, cause_task, source, syscall, device
FROM scope, limits CROSS JOIN _absence_facts
WHERE duration_ns >= urgent_ns AND NOT EXISTS (SELECT 1 FROM no_states)
  AND (state = 2 OR state = 1 AND cause_task NOT NULL AND (
    task IN (SELECT task FROM best_priorities WHERE best_prio < 120)
    OR syscall IN (SELECT id FROM sources WHERE class = 'syscall' AND name IN ('flock', 'fcntl', 'fcntl64'))))
  AND min(time_ns + duration_ns, to_ns) - max(time_ns, from_ns) >= urgent_ns
  AND task IN (SELECT task FROM sufferers) AND (all_cpus OR cpu IN selected_cpus);
CREATE INDEX temp.long_sleeps_by_task ON long_sleeps (task, end_ns);

-- A long wait for a CPU in the middle of a span is no fault of the lock or of memory.
CREATE TEMP TABLE stalls AS
WITH clipped AS (
  SELECT f.id, task, source, holder, max(time_ns, from_ns) AS start_ns, min(time_ns + duration_ns, to_ns) AS end_ns
  FROM scope CROSS JOIN _span_facts AS f
  WHERE source IN (SELECT id FROM sources WHERE class IN ('lock', 'reclaim')) AND (all_cpus OR cpu IN selected_cpus)
), net AS (
  SELECT c.*, iif(end_ns - start_ns >= urgent_ns, id, 0) AS single,
    end_ns - start_ns - iif(end_ns - start_ns < urgent_ns, 0, (
      SELECT coalesce(sum(w.end_ns - max(w.start_ns, c.start_ns)), 0) FROM all_long_waits AS w
      WHERE w.task = c.task AND w.end_ns > c.start_ns AND w.end_ns <= c.end_ns AND NOT is_timer)) AS ns
  FROM limits, clipped AS c WHERE end_ns > start_ns AND task IN (SELECT task FROM sufferers)
)
SELECT task, source, holder, start_ns, end_ns, sum(ns) AS cost_ns, count(*) AS count, max(ns) AS worst_ns
FROM net GROUP BY task, source, single HAVING cost_ns > 0;

-- The interrupt that runs the timers goes by many names, all of which say so. The queues of one device, such as
-- eth0-rx-3 or nvme0q3, differ only in a last number and share a root.
CREATE TEMP TABLE handlers (id INTEGER PRIMARY KEY, class TEXT, name TEXT, root TEXT, runs_timers, stall_ns);
INSERT INTO handlers
SELECT id, class, name,
  'handler ' || iif(class = 'irq' AND name REGEXP '[0-9][^0-9]+[0-9]+$', rtrim(name, '0123456789'), label),
  coalesce(name REGEXP '^(HRTIMER|hrtimer_wakeup|tick_.*|twd)$'
    OR class IN ('irq', 'vector') AND name LIKE '%timer%', 0), 0
FROM sources WHERE class IN ('irq', 'vector', 'nmi', 'softirq', 'tasklet', 'timer', 'hrtimer');

CREATE TEMP TABLE long_runs AS
SELECT source, task, cpu, time_ns, duration_ns, self_ns FROM limits CROSS JOIN run_facts
WHERE self_ns >= urgent_ns AND source IN (SELECT id FROM handlers);

-- A host or firmware that stops a CPU makes whatever runs there look slow. So where three handlers have long runs, the
-- machine is taken to stall. Runs of up to four times the third one's longest are then put down to that, and so are
-- all runs of the timers' own handlers. A handler that is slow five times, and more often than not, stays to blame.
CREATE TEMP TABLE machine_stalls AS
SELECT 4 * max(self_ns) AS ns FROM long_runs CROSS JOIN handlers ON id = source
GROUP BY root ORDER BY ns DESC LIMIT 1 OFFSET 2;

UPDATE handlers SET stall_ns = iif(runs_timers, 9e18, ns) FROM machine_stalls
WHERE id NOT IN (
  SELECT source FROM scope, long_runs AS r WHERE time_ns BETWEEN from_ns AND to_ns GROUP BY source
  HAVING count(*) >= max(5, (SELECT total(count) / 2 FROM run_totals WHERE source = r.source)));

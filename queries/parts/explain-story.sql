-- How is each explained wait told in words? This chooses among the sentences of parts/explain-phrases.
--
-- Needs:  parts/explain-waits, parts/explain-chain, parts/explain-causes
-- Gives:  story  the lines of text, by `rank`, `part` and `place`

-- A copy may have pasted in the released form of those parts, so this reads only the columns that they had.

--: include tasks/words
--: include parts/explain-phrases

--: setup
CREATE TEMP TABLE gap_words AS
SELECT cause, coalesce(phrase(cause), phrase('lost')) AS happens,
  coalesce(phrase('was ' || cause), phrase('was lost')) AS happened
FROM gaps GROUP BY cause;

CREATE TEMP TABLE endings (rank INTEGER PRIMARY KEY, gap_cause TEXT);
INSERT INTO endings
SELECT rank, cause FROM explained LEFT JOIN (
  SELECT end_ns, cause, min(start_ns) FROM gaps
  WHERE cause NOT IN ('throttled', 'offline') AND end_ns IN (SELECT end_ns FROM explained) GROUP BY end_ns
) USING (end_ns) WHERE ending = 'gap';

-- A released form of parts/explain-causes does not make this.
CREATE TEMP VIEW IF NOT EXISTS leading_causes AS
SELECT rank, NULL AS timer_late, place, 1 AS count, ns, class, num, task, name, tid, prio FROM whole_causes WHERE ns
UNION ALL
SELECT rank, timer_late, row_number() OVER (PARTITION BY rank, timer_late ORDER BY ns DESC, class, name, num, task),
  1, ns, class, num, task, name, tid, prio
FROM causes WHERE ns;

-- These are the holders that a story names: the largest of the whole wait, whose timer_late is NULL, and the first
-- nine of each phase. The ninth stands for itself and all that follow it.
CREATE TEMP TABLE named_causes AS
SELECT rank, timer_late, min(place) AS place, sum(count) AS count, sum(ns) AS ns, class, num, task, name, tid, prio
FROM leading_causes WHERE timer_late NOT NULL OR place = 1 GROUP BY rank, timer_late, min(place, 9);

-- This words the priority of each task that a story names. It is boosted if the task had inherited it during the wait.
CREATE TEMP TABLE priority_words AS
WITH named AS (
  SELECT rank, task, prio FROM named_causes UNION SELECT rank, task, prio FROM explained
), boosts AS MATERIALIZED (
  SELECT * FROM _boosts WHERE task IN (SELECT task FROM named)
)
SELECT n.*, phrase('priority', 'prio', format_priority(n.prio), 'own', format_priority(max(b.own_prio))) AS words
FROM named AS n JOIN explained AS e USING (rank)
LEFT JOIN boosts AS b
  ON b.task = n.task AND b.prio = n.prio AND b.time_ns < e.known_ns AND b.time_ns + b.duration_ns > e.start_ns
GROUP BY n.rank, n.task, n.prio;

CREATE TEMP TABLE cause_words AS
WITH described AS (
  SELECT c.*, e.latency_ns, gap_cause, e.class AS waiter_class, c.task = e.task AS is_own,
    phrase('task', 'comm', coalesce(c.name, 'a task'), 'tid', c.tid, 'prio', p.words) AS task_words
  FROM named_causes AS c LEFT JOIN priority_words AS p USING (rank, task, prio) JOIN explained AS e USING (rank)
  LEFT JOIN endings USING (rank)
)
SELECT rank, timer_late, place, class, name, gap_cause, ns, 1.0 * ns / latency_ns AS share,
  round(100.0 * ns / latency_ns, 1) AS percent, round(20.0 * ns / latency_ns) AS bar_length,
  CASE WHEN count > 1 THEN phrase('holders left', 'count', count)
    WHEN class = 'throttled' THEN phrase('holder throttle', 'how', phrase(name))
    WHEN class NOT IN ('task', 'unknown')
      THEN (SELECT words FROM source_words AS s WHERE s.class = c.class AND s.name IS c.name AND s.num IS c.num)
    WHEN is_own AND waiter_class = 'task' THEN phrase('holder is waiter', 'task', task_words)
    WHEN is_own AND waiter_class = 'workqueue' THEN phrase('holder is worker', 'task', task_words)
    WHEN task THEN task_words
    ELSE phrase('holder unknown', 'why', (SELECT happened FROM gap_words WHERE cause = coalesce(gap_cause, (
      SELECT g.cause FROM legs AS l CROSS JOIN gaps AS g
      WHERE l.rank = c.rank AND g.cause <> 'throttled' AND coalesce(g.cpu, l.cpu) = l.cpu
        AND g.end_ns > l.start_ns AND g.start_ns < l.end_ns)))) END AS words
FROM described AS c;

-- Part 0 is the headline and the verdict, 1 the steps, 2 the time in which a timer was late, and 3 the rest.
CREATE TEMP TABLE story (rank INTEGER, part INTEGER, place INTEGER, line TEXT);

INSERT INTO story
SELECT rank, 0, 0, phrase(iif(ending = 'ran', 'headline', 'open headline'),
  'rank', rank, 'length', format_duration(known_ns - start_ns), 'cpu', cpu, 'start', start_ns, 'end', end_ns,
  'who', iif(wait,
    phrase('task', 'comm', coalesce(name, 'a task'), 'tid', tid, 'prio', p.words),
    (SELECT words FROM source_words WHERE id = (SELECT source FROM run_facts WHERE id = e.run))))
FROM explained AS e LEFT JOIN priority_words AS p USING (rank, task, prio);

INSERT INTO story
SELECT rank, 0, 1, phrase(
  CASE WHEN class = 'idle' THEN 'verdict idle' WHEN gap_cause NOT NULL THEN 'verdict gap'
    WHEN class = 'throttled' THEN 'verdict throttled'
    WHEN class = 'unknown' THEN 'verdict unknown' WHEN share > 0.5 THEN 'verdict most' ELSE 'verdict largest' END,
  'percent', percent, 'holder', iif(class = 'unknown', NULL, words), 'why', happened,
  'how', iif(class = 'throttled', phrase(name), NULL))
FROM cause_words LEFT JOIN gap_words ON cause = gap_cause WHERE timer_late IS NULL;

INSERT INTO story
WITH told AS (
  SELECT p.rank, p.number, p.cpu, p.time_ns - e.start_ns AS offset_ns, phrase(
    CASE WHEN p.step <> 'run' THEN p.step WHEN s.id IS NULL THEN 'run task'
      WHEN s.class IN ('irq', 'vector', 'nmi') THEN 'run interrupt'
      WHEN s.class IN ('hrtimer', 'workqueue') THEN 'run ' || s.class ELSE 'run' END,
    'work', s.words, 'task', t.words, 'waker', coalesce(by_s.words, by_t.words),
    'where', phrase(iif(by_t.tid = 0, 'where idle', 'where'), 'work', by_s.words, 'task', by_t.words),
    'delay', format_duration(nullif(p.delay_ns, 0)),
    'why', g.happens, 'gap', format_duration(e.end_ns - e.known_ns)) AS event
  FROM steps AS p JOIN explained AS e USING (rank)
  LEFT JOIN endings USING (rank) LEFT JOIN gap_words AS g ON g.cause = gap_cause
  LEFT JOIN source_words AS s ON s.id = p.source LEFT JOIN task_words AS t ON t.id = p.task
  LEFT JOIN source_words AS by_s ON by_s.id = p.by_source LEFT JOIN task_words AS by_t ON by_t.id = p.by_task
)
SELECT rank, 1, number, phrase('step', 'cpu', cpu, 'event', coalesce(event, ''),
  'offset', iif(offset_ns, iif(offset_ns > 0, '+', '') || format_duration(offset_ns), '0'))
FROM told;

INSERT INTO story
WITH visited AS (
  SELECT rank, timer_late, count(cpu) AS count, group_concat(cpu, ' and ') AS list, sum(ns) AS ns
  FROM (SELECT rank, timer_late, cpu, sum(end_ns - start_ns) AS ns FROM legs
    GROUP BY 1, 2, 3 ORDER BY 1, 2, min(start_ns))
  GROUP BY rank, timer_late
)
SELECT rank, 3 - timer_late, 0, phrase(
  CASE WHEN timer_late THEN 'phase late' WHEN fired_ns > start_ns THEN 'phase fired' ELSE 'phase' END,
  'length', format_duration(ns), 'cpus', phrase(iif(count > 1, 'several cpus', 'one cpu'), 'list', list))
FROM visited JOIN firings USING (rank) JOIN explained USING (rank);

INSERT INTO story
SELECT rank, 3 - timer_late, place, phrase('share', 'length', format_duration(ns), 'percent', percent,
  'bar', substr('####################', 1, bar_length), 'holder', words)
FROM cause_words WHERE timer_late NOT NULL;

-- An empty line stands before the steps, before each phase, and after the story.
INSERT INTO story
SELECT rank, 1, 0, '' FROM explained
UNION ALL SELECT rank, 3 - timer_late, -1, '' FROM legs GROUP BY rank, timer_late
UNION ALL SELECT rank, 4, 0, '' FROM explained;

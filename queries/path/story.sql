-- How is each critical path told in words? This chooses among the sentences of path/phrases.
--
-- Needs:  path/shares
-- Gives:  path_story  the lines of text, by `rank`, `section`, `place` and `detail`. Section 0 is the leading sentence,
--                     1 the chain, 2 the shares and 3 the steps.

--: include tasks/words
--: include path/phrases

--: setup
-- The chain is the route to the largest share: its links from the task down, and then the share itself.
CREATE INDEX temp.route_sums_by_next ON route_sums (rank, next_route);
CREATE UNIQUE INDEX temp.route_sums_by_id ON route_sums (id);
CREATE TEMP TABLE chain AS
WITH RECURSIVE back(rank, id, route, depth, total_ns, count, links) AS (
  SELECT r.rank, id, route, depth, r.total_ns, count, depth
  FROM path_shares AS s JOIN route_sums AS r ON r.id = example WHERE place = 1
  UNION ALL
  SELECT r.rank, r.id, r.route, r.depth, r.total_ns, r.count, links
  FROM back CROSS JOIN route_sums AS r ON r.rank = back.rank AND r.next_route = back.route
)
-- A long chain is shown by its two ends.
SELECT *, iif(links > 9 AND depth > 4, depth - links + 9, depth) AS indent
FROM back WHERE links <= 9 OR depth <= 4 OR depth > links - 5;

-- With --steps, each step goes by its longest part, and a task that has its CPU counts as running.
CREATE TEMP TABLE path_steps AS
WITH sums AS (
  SELECT rank, step, rowid AS id, sum(end_ns - start_ns) AS ns, min(start_ns) AS start_ns, state
  FROM path_parts WHERE :steps GROUP BY rank, step, state, kind, holder
), ranked AS (
  SELECT *, row_number() OVER (steps ORDER BY state = 1, ns DESC, id) AS choice, sum(ns) OVER steps AS total_ns,
    min(start_ns) OVER steps AS step_start_ns, sum(iif(state = 1, ns, 0)) OVER steps AS interrupted_ns
  FROM sums WINDOW steps AS (PARTITION BY rank, step)
)
SELECT rank, step, id, step_start_ns AS start_ns, total_ns, total_ns - ns AS rest_ns, interrupted_ns
FROM ranked WHERE choice = 1;

-- A holder whose priority changed is named with the one at which it kept the task off for longest.
CREATE TEMP TABLE main_priorities AS
SELECT rank, task, holder, prio, max(ns) AS ns FROM (
  SELECT rank, task, holder, prio, sum(ns) AS ns FROM path_parts WHERE state = 2 AND kind = 0
  GROUP BY rank, task, holder, prio)
GROUP BY rank, task, holder;
CREATE INDEX temp.main_priorities_by_key ON main_priorities (rank, task, holder);

-- Each gap has the latest end so far, so that one seek finds a gap that touches a part.
CREATE TEMP TABLE gap_reaches AS
SELECT max(end_ns) OVER (ORDER BY start_ns, end_ns ROWS UNBOUNDED PRECEDING) AS reach_ns, start_ns, cause
FROM gaps WHERE cause <> 'throttled';
CREATE INDEX temp.gap_reaches_by_end ON gap_reaches (reach_ns, start_ns);

-- These are the parts that each section tells of. One that stands for a sum has only the details that all of it shares.
CREATE TEMP TABLE told AS
WITH wanted(section, id, ns, count, has_cpu, has_syscall, has_site) AS (
  SELECT 0, id, c.total_ns, c.count, only_cpu NOT NULL, 1, has_one_site FROM chain AS c JOIN route_sums USING (id)
  UNION ALL
  SELECT 1, id, NULL, NULL, only_cpu NOT NULL, 1, has_one_site FROM chain JOIN route_sums USING (id)
  UNION ALL
  SELECT 2, id, NULL, NULL, has_one_cpu AND only_cpu NOT NULL, has_one_syscall, s.has_one_site
  FROM path_shares AS s JOIN route_sums ON id = example WHERE place <= 9
  UNION ALL
  SELECT 3, id, NULL, NULL, 1, 1, 1 FROM path_steps
), described AS MATERIALIZED (
  SELECT p.*, section, ns, iif(count > 1 AND p.state IN ('sleeping', 'blocked', 'stopped'), count, NULL) AS sleeps,
    CASE WHEN p.awaited AND coalesce(p.absence_state, 4) = 4 THEN 'unborn' WHEN p.absence_state = 5 THEN 'asleep'
      ELSE p.state END AS verb,
    CASE WHEN p.awaited THEN (SELECT words FROM task_words WHERE id = p.awaited)
      WHEN p.kind = 0
        THEN phrase('task', 'comm', coalesce(p.cause, 'a task'), 'tid', p.cause_tid,
          'prio', format_priority(iif(section = 3, p.prio, (
            SELECT prio FROM main_priorities AS m WHERE m.rank = p.rank AND m.task = p.task AND m.holder = p.holder))))
      WHEN p.cause_class = 'throttled' THEN phrase(p.cause)
      WHEN p.cause_class IN ('block', 'task') THEN p.cause
      WHEN p.cause_class = 'timer' AND p.kind IS NULL
        THEN iif(p.cause = 'hrtimer_wakeup' OR p.cause GLOB '0x*', NULL, p.cause)
      ELSE (SELECT words FROM source_words WHERE id = p.source) END AS cause_words,
    phrase('cpu', 'number', iif(has_cpu, p.cpu, NULL)) AS cpu_words,
    coalesce(phrase('asleep in', 'syscall', iif(has_syscall, syscall, NULL), 'site', iif(has_site, site, NULL)), '')
      AS where_words,
    iif(p.state = 'unknown' AND p.absence_state IS NOT 6, (SELECT iif(g.start_ns <= p.end_ns, g.cause, NULL)
      FROM gap_reaches AS g WHERE reach_ns >= p.start_ns ORDER BY reach_ns, g.start_ns LIMIT 1), NULL) AS gap_cause
  FROM wanted CROSS JOIN worded_parts AS p USING (id)
), pieces AS MATERIALIZED (
  SELECT *, coalesce(phrase('time', 'length', format_duration(ns), 'count', sleeps), '') AS time_words,
    coalesce(
      phrase('until ' || CASE WHEN verb = 'unborn' THEN verb WHEN awaited THEN 'task'
        WHEN cause_class = 'unknown' AND cause = 'not woken' THEN cause ELSE cause_class END,
        'cause', cause_words),
      phrase('until', 'cause', cause_words), '') AS until_words,
    CASE WHEN absence_state = 6 THEN phrase('why unwoken')
      WHEN gap_cause NOT NULL THEN coalesce(phrase('why ' || gap_cause), phrase('why lost'))
      ELSE phrase('why') END AS why_words
  FROM described
)
SELECT section, id, state, kind, awaited, cause_words, cpu_words, stack, waker_stack, depth,
  (SELECT words FROM task_words WHERE id = task) AS task_words,
  phrase(coalesce((SELECT key FROM phrases WHERE key = 'is ' || verb || ' ' || cause_class), 'is ' || verb),
    'time', time_words, 'cause', cause_words, 'cpu', cpu_words, 'where', where_words, 'until', until_words,
    'why', why_words) AS did
FROM pieces;
CREATE UNIQUE INDEX temp.told_by_id ON told (section, id);

CREATE TEMP TABLE path_story (rank INTEGER, section INTEGER, place INTEGER, detail INTEGER, line TEXT);

INSERT INTO path_story
WITH clauses AS (
  SELECT rank, c.depth, links, iif(c.depth, NULL, task_words) AS subject,
    CASE WHEN c.depth = links AND links AND state = 'runnable' AND kind = 0
        THEN phrase('ending kept off', 'cause', cause_words, 'cpu', cpu_words, 'length', format_duration(total_ns))
      WHEN c.depth = links THEN did
      WHEN c.depth = 0 THEN phrase('first link', 'did', did)
      WHEN links <= 3 THEN phrase('later link', 'task', cause_words)
      WHEN c.depth = links - 1 THEN phrase('links left out', 'count', links - 2, 'task', cause_words) END AS clause
  FROM chain AS c CROSS JOIN told AS t ON t.id = c.id AND section = 0 ORDER BY rank, c.depth
)
SELECT rank, 0, 0, 0, phrase('sentence', 'number', iif((SELECT count(*) FROM paths) > 1, printf('#%d  ', rank), ''),
  'task', max(subject), 'clauses', group_concat(clause, ''))
FROM clauses GROUP BY rank;

INSERT INTO path_story
SELECT rank, 0, 1, 0, phrase('window', 'percent', 100.0 * total_ns / (to_ns - from_ns), 'from', from_ns, 'to', to_ns,
  'share', format_duration(total_ns), 'length', format_duration(to_ns - from_ns),
  'span', (SELECT words FROM source_words WHERE id = span))
FROM paths JOIN chain USING (rank) WHERE depth = links;

-- A wait behind many tasks, or for many, is split into small shares, so the largest share alone may mislead.
INSERT INTO path_story
WITH sums AS (
  SELECT rank, state, 100.0 * sum(total_ns) / (to_ns - from_ns) AS percent FROM path_shares JOIN paths USING (rank)
  WHERE rank IN (SELECT rank FROM paths JOIN chain USING (rank) WHERE depth = links AND 2 * total_ns < to_ns - from_ns)
  GROUP BY rank, state ORDER BY rank, percent DESC, state
), others AS (
  SELECT rank, count(DISTINCT s.tid) AS count, 100.0 * sum(total_ns) / (to_ns - from_ns) AS their_percent
  FROM path_shares AS s JOIN paths AS p USING (rank) WHERE s.tid <> p.tid GROUP BY rank HAVING count > 1
)
SELECT rank, 0, 2, 0, phrase('spread', 'count', count, 'percent', their_percent, 'states',
  group_concat(phrase('spread state', 'percent', percent, 'state', coalesce(phrase('state ' || state), state)), ', '))
FROM sums LEFT JOIN others USING (rank) WHERE percent >= 0.05 GROUP BY rank;

INSERT INTO path_story
SELECT rank, 1, c.depth, 0, phrase('chain line', 'length', format_duration(total_ns), 'task', task_words, 'did', did,
  'indent', printf('%*s', 2 * indent, ''), 'count', iif(
    (awaited OR state IN ('sleeping', 'blocked', 'stopped')) AND count > 1, count, NULL))
FROM chain AS c CROSS JOIN told AS t ON t.id = c.id AND section = 1 WHERE links OR coalesce(stack, waker_stack)
UNION ALL
SELECT rank, 1, 5, -1, phrase('chain gap', 'count', links - 9) FROM chain WHERE links > 9 AND depth = 0;

INSERT INTO path_story
WITH shown AS (
  SELECT rank, min(place) AS place, example, count(*) AS count, sum(total_ns) AS ns
  FROM path_shares GROUP BY rank, min(place, 9)
)
SELECT rank, 2, place, 0, phrase('share', 'length', format_duration(ns), 'percent', 100.0 * ns / (to_ns - from_ns),
  'bar', substr('####################', 1, round(20.0 * ns / (to_ns - from_ns))),
  'what', iif(count > 1, phrase('shares left', 'count', count), task_words || ' ' || did))
FROM shown JOIN paths USING (rank) CROSS JOIN told AS t ON t.id = example AND section = 2;

INSERT INTO path_story
SELECT rank, 3, step, 0, phrase('step', 'start', start_ns, 'length', format_duration(total_ns), 'task', task_words,
  'did', did, 'indent', printf('%*s', 2 * min(depth, 16), ''),
  'rest', coalesce(phrase(iif(rest_ns = interrupted_ns, 'step interrupted', 'step rest'),
    'length', format_duration(nullif(rest_ns, 0))), ''))
FROM path_steps AS s CROSS JOIN told AS t ON t.id = s.id AND section = 3;

-- The call chains of a sleep stand below it. In the chain, they are those of the link's longest sleep.
INSERT INTO path_story
WITH sleeps(rank, section, place, id, margin) AS (
  SELECT rank, 1, depth, id, 22 + 2 * indent FROM chain
  UNION ALL
  SELECT rank, 3, step, id, 41 + 2 * min(depth, 16) FROM path_steps JOIN told USING (id) WHERE section = 3
)
SELECT rank, section, place, side.column1, phrase(side.column2, 'margin', printf('%*s', margin, ''), 'frames', frames)
FROM sleeps CROSS JOIN told AS t USING (section, id)
CROSS JOIN (VALUES (1, 'sleeper frames'), (2, 'waker frames')) AS side
CROSS JOIN call_chains AS c ON c.stack = iif(side.column1 = 1, t.stack, t.waker_stack) WHERE frames NOT NULL;

-- Each section but the first has an empty line and a title, and an empty line ends the story.
INSERT INTO path_story
SELECT rank, section, -1, column1, iif(column1, phrase('title ' || section), '')
FROM (SELECT DISTINCT rank, section FROM path_story WHERE section), (VALUES (0), (1))
UNION ALL
SELECT rank, 4, 0, 0, '' FROM paths;

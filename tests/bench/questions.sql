-- Questions as an analyst types them. Both SQLite and DuckDB can run each, and each orders its rows completely.
-- They give ev_ tables their long names, since the short views are not exported.
-- :tid is the task with the most slices, and :middle the middle of the trace.

-- name: point
SELECT class, name, tid, start_ns, end_ns FROM timeline WHERE cpu = 1 AND start_ns <= :middle AND end_ns > :middle;

-- name: events in a millisecond
SELECT count(*) FROM ev_irq_softirq_entry WHERE ts BETWEEN :middle AND :middle + 1e6;

-- name: last run before a point
SELECT name, start_ns FROM kwork WHERE start_ns <= :middle ORDER BY start_ns DESC, id LIMIT 1;

-- name: irqs in one task's slices
SELECT s.start_ns, sum(t.duration_ns) AS irq_ns
FROM slices AS s JOIN timeline AS t ON t.cpu = s.cpu AND t.start_ns < s.end_ns AND t.end_ns > s.start_ns
WHERE s.tid = :tid AND t.class IN ('irq', 'softirq') GROUP BY s.start_ns ORDER BY irq_ns DESC, 1 LIMIT 5;

-- name: holders in the worst waits
WITH worst AS (SELECT * FROM waits WHERE delay_ns > 0 ORDER BY delay_ns DESC, id LIMIT 100)
SELECT t.class, t.name, count(*) AS stretches
FROM timeline AS t JOIN worst ON t.cpu = worst.cpu AND t.end_ns > worst.start_ns AND t.start_ns < worst.end_ns
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 5;

-- name: irqs in each work item
SELECT count(*), count(i.id) FROM kwork AS w
LEFT JOIN kwork AS i ON i.class = 'irq' AND i.cpu = w.cpu AND i.start_ns BETWEEN w.start_ns AND w.end_ns
WHERE w.class = 'workqueue';

-- name: waits beside an idle CPU
SELECT count(*) FROM waits AS w WHERE delay_ns > 5000000 AND EXISTS (
  SELECT 1 FROM timeline AS t
  WHERE t.class = 'idle' AND t.cpu <> w.cpu AND t.start_ns < w.end_ns AND t.end_ns > w.start_ns);

-- name: softirqs in each second
WITH RECURSIVE seconds(s) AS (
  SELECT min(first_ns) FROM cpus
  UNION ALL SELECT s + 1000000000 FROM seconds WHERE s < (SELECT max(last_ns) FROM cpus))
SELECT s, count(*) AS stretches FROM seconds JOIN timeline ON start_ns < s + 1000000000 AND end_ns > s
WHERE class = 'softirq' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;

-- name: last irq before long softirqs
WITH longest AS (SELECT * FROM kwork WHERE class = 'softirq' AND runtime_ns > 0 ORDER BY runtime_ns DESC, id LIMIT 200)
SELECT max(start_ns - (SELECT ts FROM ev_irq_irq_handler_entry AS e
  WHERE e.common_cpu = l.cpu AND e.ts <= l.start_ns ORDER BY e.ts DESC LIMIT 1)) AS ns FROM longest AS l;

-- name: each irq's next exit
SELECT max((SELECT min(x.ts) FROM ev_irq_irq_handler_exit AS x WHERE x.irq = e.irq AND x.ts > e.ts) - e.ts)
FROM ev_irq_irq_handler_entry AS e;

-- name: each irq's next softirq
SELECT max((SELECT min(s.start_ns) FROM kwork AS s WHERE s.class = 'softirq' AND s.cpu = i.cpu
  AND s.start_ns >= i.end_ns) - i.end_ns) FROM kwork AS i WHERE i.class = 'irq';

-- name: each wakeup's last slice
SELECT max(w.start_ns - (SELECT max(s.end_ns) FROM slices AS s WHERE s.task = w.task AND s.end_ns <= w.start_ns))
FROM wakeups AS w;

-- name: wakeups that end at a switch
SELECT count(*) FROM wakeups AS w JOIN switches AS s ON s.time_ns = w.end_ns AND s.next_tid = w.tid;

-- name: no constraint on time
SELECT class, max(end_ns - start_ns) FROM kwork GROUP BY 1 ORDER BY 1;

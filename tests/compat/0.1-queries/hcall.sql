-- Hypervisor calls by name, or with -P by process.
-- hcall_totals has sums for what --time and -C select; its `tag` is the calls' result.

--: [latency] include parts/clock
--: [single_calls] include parts/clock
--: sort count count DESC
--: sort total total_ns DESC
--: sort max max_ns DESC
--: sort avg avg_ns DESC
--: sort name _label

--: error
SELECT 'the trace has no powerpc:hcall_entry and powerpc:hcall_exit events (on a host, kvm_hv:kvm_hcall_* or kvm:kvm_hypercall). Record them with: kwork-record -k hcall'
WHERE NOT EXISTS (
  SELECT 1 FROM event_types WHERE name IN ('hcall_exit', 'kvm_hcall_exit', 'kvm_hypercall'));

--: [!single_calls] setup
CREATE TEMP VIEW calls AS
SELECT source, task, tag AS retval, count, total_ns, min_ns, max_ns, incomplete, NULL AS offset_ns, NULL AS origin_ns
FROM hcall_totals;

--: [single_calls] setup
CREATE TEMP VIEW calls AS
SELECT source, task, retval, NOT incomplete AS count, duration_ns AS total_ns, duration_ns AS min_ns,
  duration_ns AS max_ns, incomplete, coalesce(end_ns, start_ns) - origin_ns AS offset_ns, origin_ns
FROM hcalls, (SELECT max(value, from_ns) AS origin_ns FROM meta, selection WHERE key = 'first_ns');

--: [!process] rows
--: [!interval] head "PPC HCALL                                        COUNT"
--: [!interval latency !milliseconds] head "          MIN (us)          MAX (us)          AVG (us)"
--: [!interval latency milliseconds] head "          MIN (ms)          MAX (ms)          AVG (ms)"
--: [!interval] head "\n"
--: [interval] group start_ns "\n[{start_ns:s}]\nPPC HCALL                                        COUNT"
--: [interval latency !milliseconds] group start_ns "          MIN (us)          MAX (us)          AVG (us)"
--: [interval latency milliseconds] group start_ns "          MIN (ms)          MAX (ms)          AVG (ms)"
--: [interval] group start_ns "\n"
--: row "{_label:-45} {count:8}"
--: [latency !milliseconds] row " {min_ns:17us} {max_ns:17us} {_exact_avg_ns:17us}"
--: [latency milliseconds] row " {min_ns:17ms6} {max_ns:17ms6} {_exact_avg_ns:17ms6}"
--: row "\n"
WITH sums AS (
  SELECT coalesce(s.name, CAST(s.num AS TEXT)) AS name, s.num AS opcode, sum(count) AS count,
    sum(total_ns) AS total_ns, min(min_ns) AS min_ns, max(max_ns) AS max_ns,
    sum(total_ns) / sum(count) AS avg_ns, sum(incomplete) AS incomplete, s.class,
    origin_ns + offset_ns / :interval * :interval AS start_ns,
    coalesce(s.name, s.num) || iif(s.class = 'hcall', '', ' (host)') AS _label
  FROM calls JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task
  WHERE (:pid IS NULL OR coalesce(t.pid, t.tid) IN (SELECT value FROM json_each(:pid)))
    AND (:tid IS NULL OR t.tid IN (SELECT value FROM json_each(:tid)))
    AND (:name IS NULL OR :name IN (s.name, t.comm)) AND (:hcall IS NULL OR s.num = :hcall)
    AND (:failures IS NULL OR retval < 0) AND (:retval IS NULL OR retval = :retval)
    AND (:duration IS NULL OR offset_ns < :duration)
  GROUP BY start_ns, source HAVING sum(count) > 0
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY start_ns ORDER BY /*sort*/ count DESC /*end*/, _label) AS _rank
  FROM sums
)
SELECT *, 1.0 * total_ns / count AS _exact_avg_ns FROM ranked
WHERE _rank <= coalesce(:top, iif(:text, 10, _rank)) ORDER BY start_ns, _rank;

--: [process] rows
--: [!interval] head "PID    COMM                                      COUNT"
--: [!interval latency !milliseconds] head "          MIN (us)          MAX (us)          AVG (us)"
--: [!interval latency milliseconds] head "          MIN (ms)          MAX (ms)          AVG (ms)"
--: [!interval] head "\n"
--: [interval] group start_ns "\n[{start_ns:s}]\nPID    COMM                                      COUNT"
--: [interval latency !milliseconds] group start_ns "          MIN (us)          MAX (us)          AVG (us)"
--: [interval latency milliseconds] group start_ns "          MIN (ms)          MAX (ms)          AVG (ms)"
--: [interval] group start_ns "\n"
--: row "{_label:-45} {count:8}"
--: [latency !milliseconds] row " {min_ns:17us} {max_ns:17us} {_exact_avg_ns:17us}"
--: [latency milliseconds] row " {min_ns:17ms6} {max_ns:17ms6} {_exact_avg_ns:17ms6}"
--: row "\n"
WITH leaders AS MATERIALIZED (
  -- A reused pid is a new process: each task belongs to the latest leader born before it.
  SELECT id AS task, coalesce(pid, tid) AS pid,
    iif(tid = 0, 0, coalesce(max(iif(tid = coalesce(pid, tid), id, NULL)) OVER earlier,
      min(iif(tid = coalesce(pid, tid), id, NULL)) OVER everyone, min(id) OVER everyone)) AS leader
  FROM tasks
  WINDOW everyone AS (PARTITION BY coalesce(pid, tid)), earlier AS (everyone ORDER BY id)
), sums AS (
  SELECT l.pid, iif(l.pid = 0, 'swapper', (SELECT comm FROM tasks WHERE id = l.leader)) AS comm,
    sum(count) AS count, sum(total_ns) AS total_ns, min(min_ns) AS min_ns, max(max_ns) AS max_ns,
    sum(total_ns) / sum(count) AS avg_ns, sum(incomplete) AS incomplete,
    origin_ns + offset_ns / :interval * :interval AS start_ns
  FROM calls JOIN sources AS s ON s.id = source
  LEFT JOIN tasks AS t ON t.id = calls.task LEFT JOIN leaders AS l ON l.task = calls.task
  WHERE (:pid IS NULL OR l.pid IN (SELECT value FROM json_each(:pid)))
    AND (:tid IS NULL OR t.tid IN (SELECT value FROM json_each(:tid)))
    AND (:name IS NULL OR :name IN (s.name, t.comm)) AND (:hcall IS NULL OR s.num = :hcall)
    AND (:failures IS NULL OR retval < 0) AND (:retval IS NULL OR retval = :retval)
    AND (:duration IS NULL OR offset_ns < :duration)
  GROUP BY start_ns, l.leader HAVING sum(count) > 0
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY start_ns ORDER BY /*sort*/ count DESC /*end*/, pid) AS _rank
  FROM (SELECT *, printf('%-6s %s', pid, coalesce(comm, '[unknown]')) AS _label FROM sums)
)
SELECT *, 1.0 * total_ns / count AS _exact_avg_ns FROM ranked
WHERE _rank <= coalesce(:top, iif(:text, 10, _rank)) ORDER BY start_ns, _rank;

--: note
WITH left_out AS (
  SELECT total(incomplete) AS incomplete, total(crossed) AS crossed
  FROM hcall_totals JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task
  WHERE (:pid IS NULL OR coalesce(t.pid, t.tid) IN (SELECT value FROM json_each(:pid)))
    AND (:tid IS NULL OR t.tid IN (SELECT value FROM json_each(:tid)))
    AND (:name IS NULL OR :name IN (s.name, t.comm)) AND (:hcall IS NULL OR s.num = :hcall)
)
SELECT printf('left out as incomplete, for lack of an entry or an exit: %d call%s', n, iif(n = 1, '', 's'))
FROM (SELECT incomplete AS n FROM left_out) WHERE n
UNION ALL
SELECT printf('left out for crossing an edge of --time: %d call%s', n, iif(n = 1, '', 's'))
FROM (SELECT crossed AS n FROM left_out) WHERE n;

--: [process] note
SELECT 'the trace does not tell the process of every task; those it does not are listed by tid'
FROM hcall_totals JOIN tasks ON tasks.id = task WHERE pid IS NULL LIMIT 1;

--: include parts/task-notes

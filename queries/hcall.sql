-- Which hypervisor calls were made, by whom, and how long did they take?
--
-- Needs:   powerpc:hcall_entry and powerpc:hcall_exit, or on a host kvm_hv:kvm_hcall_* or kvm:kvm_hypercall.
-- Columns: name, opcode, count, total_ns, min_ns, max_ns, avg_ns, incomplete, class, start_ns (of the interval). With
--          -P, pid and comm stand for name, opcode and class.
--
-- hcall_totals has sums for what --time and -C select; its `tag` is the calls' result.

--: summary Hypervisor calls by name or by process, as ppchcalls counts them
--: example -L -i 0.5 trace.dat
--: order 50
--: driver hcall
--: takes pid tid
--: takes name "only calls or tasks of this name"
--: option -d --duration SECONDS seconds "only the first seconds"
--: option -T --top ROWS count "how many rows; 10 by default, in text"
--: option -x --failures "only calls with a negative result"
--: option -L --latency "add the least, greatest and mean time"
--: option -m --milliseconds "show those in ms, not us"
--: option -P --process "a row for each process, not for each call"
--: live hcall
--: [latency] needs clock
--: [single_calls] needs clock
--: sort count count DESC
--: sort total total_ns DESC
--: sort max max_ns DESC
--: sort avg avg_ns DESC
--: sort name _label

--: error
SELECT 'the trace has no powerpc:hcall_entry and powerpc:hcall_exit events (on a host, kvm_hv:kvm_hcall_* or '
  || 'kvm:kvm_hypercall). Record them with: kwork-record -k hcall'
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

--: rows
--: [!interval !process] head "PPC HCALL                                        COUNT"
--: [!interval process] head "PID    COMM                                      COUNT"
--: [!interval latency !milliseconds] head "          MIN (us)          MAX (us)          AVG (us)"
--: [!interval latency milliseconds] head "          MIN (ms)          MAX (ms)          AVG (ms)"
--: [!interval] head "\n"
--: [interval !process] group start_ns "\n[{start_ns:s}]\nPPC HCALL                                        COUNT"
--: [interval process] group start_ns "\n[{start_ns:s}]\nPID    COMM                                      COUNT"
--: [interval latency !milliseconds] group start_ns "          MIN (us)          MAX (us)          AVG (us)"
--: [interval latency milliseconds] group start_ns "          MIN (ms)          MAX (ms)          AVG (ms)"
--: [interval] group start_ns "\n"
--: row "{_label:-45} {count:8}"
--: [latency !milliseconds] row " {min_ns:17us} {max_ns:17us} {_exact_avg_ns:17us}"
--: [latency milliseconds] row " {min_ns:17ms6} {max_ns:17ms6} {_exact_avg_ns:17ms6}"
--: row "\n"
WITH chosen AS (
  SELECT calls.*, s.class, s.name, s.num, origin_ns + offset_ns / :interval * :interval AS start_ns,
    s.name IS NOT 'H_CEDE' AS is_work -- That call is how a CPU idles.
  FROM calls JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task
  WHERE (coalesce(:pid, :tid) IS NULL OR task_matches(t.pid, t.tid))
    AND (:name IS NULL OR name_matches(s.name, s.num, t.comm, t.tid)) AND (:hcall IS NULL OR s.num = :hcall)
    AND (:failures IS NULL OR retval < 0) AND (:retval IS NULL OR retval = :retval)
    AND (:duration IS NULL OR offset_ns < :duration)
),
--: [!process] begin
sums AS (
  SELECT coalesce(name, CAST(num AS TEXT)) AS name, num AS opcode, sum(count) AS count, wide_sum(total_ns) AS total_ns,
    min(min_ns) AS min_ns, max(max_ns) AS max_ns, CAST(wide_sum(total_ns) / sum(count) AS INTEGER) AS avg_ns,
    sum(incomplete) AS incomplete, class, start_ns,
    coalesce(name, num) || iif(class = 'hcall', '', ' (host)') AS _label, NULL AS _pid,
    wide_sum(total_ns * is_work) AS _work_ns, max(max_ns * is_work) AS _peak_ns
  FROM chosen GROUP BY start_ns, source
),
--: [process] begin
leaders AS MATERIALIZED (
  -- A reused pid is a new process: each task belongs to the latest leader born before it.
  SELECT id AS task, coalesce(pid, tid) AS pid,
    iif(tid = 0, 0, coalesce(max(iif(tid = coalesce(pid, tid), id, NULL)) OVER earlier,
      min(iif(tid = coalesce(pid, tid), id, NULL)) OVER everyone, min(id) OVER everyone)) AS leader
  FROM tasks
  WINDOW everyone AS (PARTITION BY coalesce(pid, tid)), earlier AS (everyone ORDER BY id)
), sums AS (
  SELECT *, printf('%-6s %s', pid, coalesce(comm, '[unknown]')) AS _label, pid AS _pid FROM (
    SELECT pid, iif(pid = 0, 'swapper', (SELECT comm FROM tasks WHERE id = leader)) AS comm, sum(count) AS count,
      wide_sum(total_ns) AS total_ns, min(min_ns) AS min_ns, max(max_ns) AS max_ns,
      CAST(wide_sum(total_ns) / sum(count) AS INTEGER) AS avg_ns, sum(incomplete) AS incomplete, start_ns,
      wide_sum(total_ns * is_work) AS _work_ns, max(max_ns * is_work) AS _peak_ns
    FROM chosen LEFT JOIN leaders USING (task) GROUP BY start_ns, leader)
),
--: end
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY start_ns ORDER BY /*sort*/ count DESC /*end*/, _pid, _label) AS _rank,
    wide_sum(_work_ns) OVER () AS _all_work_ns, max(_peak_ns) OVER () AS _longest_ns
  FROM sums WHERE count > 0
)
SELECT *, 1.0 * total_ns / count AS _exact_avg_ns FROM ranked
WHERE _rank <= coalesce(:top, iif(:text, 10, _rank)) ORDER BY start_ns, _rank;

--: include runs/pasted-window

--: note
WITH left_out AS (
  SELECT total(incomplete) AS incomplete, total(crossed) AS crossed
  FROM hcall_totals JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task
  WHERE task_matches(t.pid, t.tid)
    AND name_matches(s.name, s.num, t.comm, t.tid) AND (:hcall IS NULL OR s.num = :hcall)
)
SELECT printf('left out as incomplete, for lack of an entry or an exit: %d call%s', n, iif(n = 1, '', 's'))
FROM (SELECT incomplete AS n FROM left_out) WHERE n
UNION ALL
SELECT printf('left out for crossing an edge of --time: %d call%s%s', n, iif(n = 1, '', 's'),
  (SELECT advice FROM pasted_window))
FROM (SELECT crossed AS n FROM left_out) WHERE n;

--: [process] note
SELECT 'the trace does not tell the process of every task; those it does not are listed by tid'
FROM hcall_totals JOIN tasks ON tasks.id = task WHERE pid IS NULL LIMIT 1;

--: include parts/task-notes

-- These are of all chosen calls, and not only of the rows that --top shows.
--: headline
WITH whole AS (
  SELECT iif(is_time, iif(calls, work_ns, 0), NULL) AS work_ns, iif(is_time, longest_ns, NULL) AS longest_ns
  FROM (SELECT count(*) AS calls, max(_all_work_ns) AS work_ns, max(_longest_ns) AS longest_ns FROM reported),
    (SELECT value AS is_time FROM meta WHERE key = 'clock_is_time')
)
SELECT 'Hcalls, as a share of CPU time', 100.0 * work_ns / cpu_ns, '%', 1, NULL FROM whole, scale
UNION ALL
SELECT 'Longest', longest_ns, 'ns', 1000000, NULL FROM whole;

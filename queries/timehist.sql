-- When did each run of kernel work happen, and how long did it wait and take?
--
-- Needs:   The start and end events of a chosen class, such as irq:softirq_entry and irq:softirq_exit.
-- Columns: start_ns, end_ns, cpu, class, name, num, runtime_ns, delay_ns, self_ns, and with -g stack. The runs come
--          in the order in which they ended. With spans, -t, -p or --with-task, tid and comm follow, and with spans
--          result, error, holder_tid and holder_comm.

--: summary Each run of kernel work, with its runtime and delay
--: example -k workqueue --min 1ms -g --kallsyms kallsyms perf.data
--: order 30
--: option -k --kwork CLASSES classes-or-vmlinux "classes of work, as for report; "
--: help "or a file, which is --vmlinux as in perf"
--: takes name tid pid raise pair pair-by
--: option --min DURATION duration "only runs whose runtime or delay is at least this, such as 500us"
--: option --with-task "name the task that each run interrupted or ran in, as spans always do"
--: option -g --call-graph "show the call chain of each run's start"
--: option --max-stack FRAMES count "how much of a call chain to show; 5 by default"
--: needs runs
--: [!shows_both] sort time id
--: [shows_both] sort time end_ns
--: sort start start_ns
--: sort runtime runtime_ns DESC
--: sort delay delay_ns DESC

--: setup
CREATE TEMP TABLE chosen_sources (id INTEGER PRIMARY KEY, class TEXT, name TEXT, num INTEGER, label TEXT, self_known);
INSERT INTO chosen_sources
SELECT id, class, name, num, label, self_known FROM sources WHERE class_matches(class) AND name_matches(name, num);

--: rows
--: [shows_every_run] presorted
--: head " Runtime start      Runtime end        Cpu     Kwork name                      Runtime     Delaytime "
--: [names_tasks] head "  Task"
--: [shows_spans] head "                      Result"
--: head "\n                                               (TYPE)NAME:NUM                  (msec)      (msec)    \n"
--: head " -----------------  -----------------  ------  ------------------------------  ----------  ----------"
--: [names_tasks] head "  \R24"
--: [shows_spans] head "  \R20"
--: head "\n"
--: row " {start_ns:17s}  {end_ns:17s}  [{cpu:04}]  {_label:-30}  {runtime_ns:10ms}  {delay_ns:10ms} "
--: [names_tasks] row " {_task:-24} "
--: [shows_spans] row " {_outcome}"
--: [call_graph] row " {stack}"
--: row "\n"
--: [shows_every_run] begin
-- These are the chosen rows of kwork. With no window and no CPUs to test for, they take half the time.
-- An index that the user has added would undo the order that `presorted` promises.
WITH every_run AS (
  SELECT r.id, time_ns AS start_ns, time_ns + duration_ns AS end_ns, cpu, class, name, num, s.label,
    duration_ns AS runtime_ns, iif(self_known, self_ns, NULL) AS self_ns,
    CASE WHEN delay_ns <= time_ns THEN delay_ns END AS delay_ns,
    CASE WHEN last_delay_ns <= time_ns THEN last_delay_ns END AS last_delay_ns, handled,
    _lookup('tasks.tid', task) AS tid, _lookup('tasks.comm', task) AS comm, task, source, stack
  FROM run_facts AS r NOT INDEXED CROSS JOIN chosen_sources AS s ON s.id = source
)
--: [shows_both] begin
-- -k has laid the spans over kwork, but without their results.
WITH mixed AS (
  SELECT *, NULL AS result, NULL AS holder_tid, NULL AS holder_comm FROM kwork WHERE NOT class_is_of_spans(class)
  UNION ALL SELECT * FROM spans
)
--: end
SELECT start_ns, end_ns, cpu, class, name, num, runtime_ns,
--: [raise=last] begin
  last_delay_ns AS delay_ns,
--: [!raise=last] begin
  delay_ns,
--: end
  self_ns, label AS _label
--: [call_graph] begin
  , (SELECT group_concat(frame, ' <- ') FROM (
    SELECT coalesce(symbol, printf('0x%llx', address)) AS frame FROM stacks
    WHERE id BETWEEN k.stack AND k.stack + coalesce(:max_stack, 5) + 8 AND stack = k.stack
      -- Every softirq has these, and ftrace's chains start inside the tracer.
      AND coalesce(symbol, '') NOT IN ('__do_softirq', '__softirqentry_text_start')
      AND NOT (depth < 4 AND (coalesce(symbol, '') GLOB '*trace_event_*' OR coalesce(symbol, '') GLOB '__traceiter_*'))
    ORDER BY id LIMIT coalesce(:max_stack, 5))) AS stack
--: [names_tasks] begin
  , tid, comm
--: [names_tasks text] begin
  , (SELECT label FROM tasks WHERE id = k.task) AS _task
--: [shows_spans] begin
  , result, format_errno(result) AS error, holder_tid, holder_comm
--: [shows_spans text] begin
  , CASE WHEN result BETWEEN -4095 AND -1 THEN printf('%d %s', result, format_errno(result))
    WHEN holder_tid NOT NULL THEN printf('held by %s[%d]', holder_comm, holder_tid)
    WHEN result NOT BETWEEN 0 AND 0xffffffff THEN printf('0x%llx', result)
    ELSE coalesce(result, '') END AS _outcome
--: [shows_every_run] begin
FROM every_run AS k
--: [!shows_spans !shows_every_run] begin
FROM kwork AS k
--: [shows_spans !shows_runs] begin
FROM spans AS k
--: [shows_both] begin
FROM mixed AS k
--: end
WHERE runtime_ns IS NOT NULL
--: [!shows_every_run] begin
  AND source IN (SELECT id FROM chosen_sources)
--: [min?] begin
  AND (runtime_ns >= :min OR iif(:raise IS 'last', last_delay_ns, delay_ns) >= :min)
--: [filters_tasks] begin
  AND task IN (SELECT id FROM tasks WHERE task_matches(pid, tid))
--: [shows_both] begin
ORDER BY /*sort*/ end_ns /*end*/, end_ns, class, id;
--: [!shows_both] begin
ORDER BY /*sort*/ id /*end*/, id;
--: end

--: [call_graph] note
SELECT 'the trace has no call chains. Record them with: kwork-record -g' WHERE NOT EXISTS (SELECT 1 FROM stacks)
UNION ALL
SELECT 'frames are shown by address, since the trace lacks the kernel''s symbols. '
  || 'Give --kallsyms with the traced boot''s /proc/kallsyms, or --vmlinux'
FROM stacks WHERE NOT in_user GROUP BY in_user HAVING NOT count(symbol);

--: include parts/run-notes

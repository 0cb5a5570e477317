-- When did each run of kernel work happen, and how long did it wait and take?
--
-- Needs:   The start and end events of a chosen class, such as irq:softirq_entry and irq:softirq_exit.
-- Columns: start_ns, end_ns, cpu, class, name, num, runtime_ns, delay_ns, self_ns, and with -g stack. The runs come
--          in the order in which they ended.

--: summary Each run of kernel work, with its runtime and delay
--: example -k workqueue --min 1ms -g --kallsyms kallsyms perf.data
--: order 30
--: option -k --kwork CLASSES classes-or-vmlinux "classes of work, as for report; "
--: help "or a file, which is --vmlinux as in perf"
--: takes name raise pair pair-by
--: option --min DURATION duration "only runs whose runtime or delay is at least this, such as 500us"
--: option -g --call-graph "show the call chain of each run's start"
--: option --max-stack FRAMES count "how much of a call chain to show; 5 by default"
--: needs runs
--: sort time id
--: sort start start_ns
--: sort runtime runtime_ns DESC
--: sort delay delay_ns DESC

--: rows
--: head " Runtime start      Runtime end        Cpu     Kwork name                      Runtime     Delaytime \n"
--: head "                                               (TYPE)NAME:NUM                  (msec)      (msec)    \n"
--: head " -----------------  -----------------  ------  ------------------------------  ----------  ----------\n"
--: row " {start_ns:17s}  {end_ns:17s}  [{cpu:04}]  {_label:-30}  {runtime_ns:10ms}  {delay_ns:10ms} "
--: [call_graph] row " {stack}"
--: row "\n"
SELECT start_ns, end_ns, cpu, class, name, num, runtime_ns,
  iif(:raise IS 'last', last_delay_ns, delay_ns) AS delay_ns, self_ns, label AS _label
--: [call_graph] begin
  , (SELECT group_concat(frame, ' <- ') FROM (
    SELECT coalesce(symbol, printf('0x%llx', address)) AS frame FROM stacks
    WHERE id BETWEEN k.stack AND k.stack + coalesce(:max_stack, 5) + 8 AND stack = k.stack
      -- Every softirq has these, and ftrace's chains start inside the tracer.
      AND coalesce(symbol, '') NOT IN ('__do_softirq', '__softirqentry_text_start')
      AND NOT (depth < 4 AND (coalesce(symbol, '') GLOB '*trace_event_*' OR coalesce(symbol, '') GLOB '__traceiter_*'))
    ORDER BY id LIMIT coalesce(:max_stack, 5))) AS stack
--: end
FROM kwork AS k
WHERE runtime_ns IS NOT NULL
  AND source IN (SELECT id FROM sources WHERE class_matches(class) AND name_matches(name, num))
  AND (:min IS NULL OR runtime_ns >= :min OR iif(:raise IS 'last', last_delay_ns, delay_ns) >= :min)
ORDER BY /*sort*/ id /*end*/, id;

--: [call_graph] note
SELECT 'the trace has no call chains. Record them with: kwork-record -g' WHERE NOT EXISTS (SELECT 1 FROM stacks)
UNION ALL
SELECT 'frames are shown by address, since the trace lacks the kernel''s symbols. '
  || 'Give --kallsyms with the traced boot''s /proc/kallsyms, or --vmlinux'
FROM stacks WHERE NOT in_user GROUP BY in_user HAVING NOT count(symbol);

--: include parts/run-notes

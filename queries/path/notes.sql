-- Says why there is no path, or why there are no more.
--
-- Needs:  path/windows, path/shares

--: [span] note
WITH known(names) AS (
  SELECT group_concat(name, ', ') FROM (
    SELECT name FROM _span_totals JOIN sources AS s ON s.id = source WHERE class IN ('marker', 'syscall') AND count
    GROUP BY class, name ORDER BY class, max(max_ns) DESC LIMIT 8)
)
SELECT CASE WHEN EXISTS (SELECT 1 FROM span_sources) THEN printf('no whole span called %s matches the options', :span)
    || ': it must lie inside --time, and a chosen task must have begun it'
  WHEN names NOT NULL THEN printf('no span is called %s; the slowest markers and syscalls are %s', :span, names)
    || iif(EXISTS (SELECT 1 FROM sources WHERE class = 'marker'), '',
      '. The trace has no markers; record them with: kwork-record -k all,marker,syscall')
  ELSE 'there are no markers or syscalls to take spans from. Record them with: kwork-record -k all,marker,syscall' END
FROM known WHERE NOT EXISTS (SELECT 1 FROM windows) AND :top IS NOT 0;

SELECT printf('left out because a gap or an end of the trace cuts them short: %d of the spans', sum(incomplete))
FROM _span_totals WHERE source IN span_sources AND incomplete GROUP BY 'all';

--: [at !span] note
SELECT printf('no chosen task was asleep or waiting at %s', format_time(:at)) || coalesce((
    SELECT printf('; the nearest sleep is that of %s (tid %d), for %s: --at %s', comm, tid,
      format_duration(duration_ns), format_time(time_ns))
    FROM _absence_facts JOIN tasks AS t ON t.id = task WHERE task IN path_tasks AND state IN (1, 2, 3, 5)
    ORDER BY max(time_ns - :at, :at - time_ns - duration_ns), time_ns LIMIT 1), '')
WHERE EXISTS (SELECT 1 FROM path_tasks) AND NOT EXISTS (SELECT 1 FROM windows);

--: [!at !span] note
SELECT 'no chosen task is alive in what --time and -C select'
WHERE EXISTS (SELECT 1 FROM path_tasks) AND NOT EXISTS (SELECT 1 FROM windows);

SELECT '-C only moves the ends of a path to the task''s first and last time on those CPUs; a path crosses all CPUs'
FROM selection WHERE NOT all_cpus;

--: note
SELECT printf('%d more task%s; choose one with -t, or show all with --top %d',
  count(*) - 5, iif(count(*) = 6, '', 's'), count(*))
FROM windows WHERE :top IS NULL GROUP BY 'all' HAVING count(*) > 5;

--: include path/limits

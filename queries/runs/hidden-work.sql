-- Names the kernel work that the default classes leave out, if it ran longer than anything that they show.

--: [!kwork] note
WITH work AS (
  -- A work item's runtime includes its sleep, which is no load on a CPU.
  SELECT s.class, s.label, class_matches(s.class) AS is_shown,
    total(iif(s.class = 'workqueue' AND s.self_known, coalesce(self_ns, total_ns), total_ns)) AS ns
  FROM run_totals JOIN sources AS s ON s.id = source
  WHERE count > 0 AND name_matches(s.name, s.num) GROUP BY source
), larger AS (
  SELECT *, count(*) OVER () AS found FROM work
  WHERE NOT is_shown AND ns > (SELECT coalesce(max(ns), 0) FROM work WHERE is_shown)
  ORDER BY ns DESC, label LIMIT 3
)
SELECT printf('the default classes hide larger work: %s%s. Show it with -k all, or -k %s',
  group_concat(printf('%s (%s)', label, format_duration(CAST(ns AS INTEGER))), ', '),
  iif(found > 3, printf(' and %d more', found - 3), ''), group_concat(DISTINCT class))
FROM larger WHERE coalesce(:pid, :tid) IS NULL GROUP BY found;

-- How are runtimes or delays distributed, by powers of two and by percentiles?
--
-- Needs:   The events of a chosen class, as report, latency, hcall or sched-latency needs them.
-- Columns: class, name, tid, metric, from_ns, to_ns, bucket_count, and of the whole histogram count, min_ns, mean_ns,
--          p50_ns, p90_ns, p99_ns, p999_ns, max_ns, max_start_ns, max_cpu, p50_low_ns, p90_low_ns, p99_low_ns,
--          p999_low_ns, bounds.
--
-- A bucket counts from its from_ns up to, but not including, its to_ns. From a summary, the percentiles that `bounds`
-- lists are upper bounds, and each lies between its _low_ns and itself.

--: summary Log2 histograms of runtime or delay, with percentiles
--: example --delay -n NET_RX trace.dat
--: order 100
--: driver hist
--: live default
--: option -k --kwork CLASSES subjects "classes of work as for report, or hcall, task or wakeup"
--: option --delay "delays, not runtimes; wakeup has only those"
--: option --metric runtime|delay|sleep|blocked|interruption "what to measure; the last three are of the class task"
--: takes name pid tid
--: option --merge "one histogram for each class, not for each name"
--: option -T --top N count "how many histograms; in text, 10"
--: option --field EVENT.FIELD text "in place of a class, a number such as block_rq_issue.bytes or sys_enter.args[0]"
--: takes raise pair pair-by
--: sort max max_ns DESC
--: sort p99 p99_ns DESC
--: sort p50 p50_ns DESC
--: sort count count DESC
--: sort total total_ns DESC
--: sort name name

--: include parts/distributions
--: [task_metrics] error
SELECT reason FROM unfit_states;

--: error
SELECT 'this summary has no histograms: it is from an older kwork-record, or from --no-histograms. '
  || 'check and diff can read it'
FROM meta WHERE key = 'summary_has_histograms' AND NOT value;

--: include spreads/summary-spreads
--: include spreads/no-delay

--: error
SELECT printf('the trace lacks the events for this report: %s. Record them with: kwork-record -k %s',
  group_concat(events, '; '), group_concat(DISTINCT recorder_class))
FROM abilities GROUP BY 'all' HAVING NOT total(recorded);

--: setup
CREATE TEMP TABLE histograms AS
SELECT row_number() OVER (ORDER BY /*sort*/ max_ns DESC /*end*/, max_ns DESC, class, name, tid) AS rank, *
FROM (
  SELECT *, json_extract(high_percentiles, '$[0]') AS p50_ns, json_extract(low_percentiles, '$[0]') AS p50_low_ns,
    json_extract(high_percentiles, '$[1]') AS p90_ns, json_extract(low_percentiles, '$[1]') AS p90_low_ns,
    json_extract(high_percentiles, '$[2]') AS p99_ns, json_extract(low_percentiles, '$[2]') AS p99_low_ns,
    json_extract(high_percentiles, '$[3]') AS p999_ns, json_extract(low_percentiles, '$[3]') AS p999_low_ns
  FROM spreads);

--: rows
--: group _rank "\n{_title}\n  {_percentiles}\n\n"
--: row "  {_from:10} - {_to:-10} {bucket_count:9} {_percent:6f2}%  |{_bar:-40}|\n"
--: foot "\n"
WITH bars AS (
  SELECT h.*, b.key AS bucket, b.value AS bucket_count, iif(b.key, 1 << (b.key - 1), 0) AS from_ns,
    iif(b.key < 63, 1 << b.key, 9223372036854775807) AS to_ns, max(b.value) OVER (PARTITION BY rank) AS tallest
  FROM histograms AS h, json_each(h.buckets) AS b
  WHERE rank <= coalesce(:top, iif(:text, 10, rank))
)
SELECT class, name, tid, metric, from_ns, to_ns, bucket_count, count, min_ns, total_ns / count AS mean_ns,
  p50_ns, p90_ns, p99_ns, p999_ns, max_ns, max_start_ns, max_cpu,
  p50_low_ns, p90_low_ns, p99_low_ns, p999_low_ns,
  nullif(rtrim(iif(p50_low_ns < p50_ns, 'p50_ns ', '') || iif(p90_low_ns < p90_ns, 'p90_ns ', '')
    || iif(p99_low_ns < p99_ns, 'p99_ns ', '') || iif(p999_low_ns < p999_ns, 'p999_ns', '')), '') AS bounds,
  rank AS _rank,
  printf('%s%s%s: %s, %d time%s', class, coalesce(' ' || name, ', all together'), ' (tid ' || tid || ')', metric,
    count, iif(count = 1, '', 's')) AS _title,
  printf('p50 %s%s   p90 %s%s   p99 %s%s   p99.9 %s%s   max %s at %s%s',
    format_duration(nullif(p50_low_ns, p50_ns)) || ' to ', format_duration(p50_ns),
    format_duration(nullif(p90_low_ns, p90_ns)) || ' to ', format_duration(p90_ns),
    format_duration(nullif(p99_low_ns, p99_ns)) || ' to ', format_duration(p99_ns),
    format_duration(nullif(p999_low_ns, p999_ns)) || ' to ', format_duration(p999_ns),
    format_duration(max_ns), format_time(max_start_ns),
      ' on CPU ' || max_cpu) AS _percentiles,
  format_duration(from_ns) AS _from, format_duration(to_ns) AS _to, 100.0 * bucket_count / count AS _percent,
  -- Rounded up, since the lone outlier is what one looks for.
  substr('########################################', 1, (40 * bucket_count + tallest - 1) / tallest) AS _bar
FROM bars WHERE to_ns > min_ns ORDER BY rank, bucket;

--: note
SELECT printf('%d more histogram%s; --top %d shows all', count(*) - 10, iif(count(*) = 11, '', 's'), count(*))
FROM histograms WHERE :text AND :top IS NULL GROUP BY 'all' HAVING count(*) > 10
UNION ALL
-- With -n, the program itself says that no row matches.
SELECT 'nothing whole matches' WHERE :name IS NULL AND NOT EXISTS (SELECT 1 FROM histograms)
UNION ALL
SELECT printf('no %s rows, for want of %s', class, events) FROM abilities WHERE NOT recorded AND :classes_named
UNION ALL
SELECT 'a summary has only the buckets, so a percentile is known only to lie between two bounds'
FROM histograms WHERE low_percentiles <> high_percentiles GROUP BY 'all'
UNION ALL
SELECT printf('the summary does not give the bucket of %d values, which count in all but the bars', sum(count))
FROM steps WHERE bucket IS NULL GROUP BY 'all';

--: include parts/distribution-notes
--: include parts/task-notes
--: include parts/symbol-hint

--: headline
SELECT 'Highest p99', max(p99_ns), 'ns', 100000, name FROM histograms
UNION ALL
SELECT 'Longest', max(max_ns), 'ns', 1000000, name FROM histograms;

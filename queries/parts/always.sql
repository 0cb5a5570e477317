-- What runs before every query: warnings about the trace, and checks of --time and -C.

--: warning
SELECT text FROM _loaded_warnings;

--: [!tells_of_losses] warning
WITH span(ns) AS (
  SELECT (SELECT value FROM meta WHERE key = 'last_ns') - (SELECT value FROM meta WHERE key = 'first_ns')
), losses AS (
  SELECT count(*) AS gaps, sum(lost) AS lost, count(*) - count(lost) AS uncounted,
    total((end_ns - start_ns) * iif(cpu IS NULL, (SELECT count(*) FROM cpus), 1)) AS cpu_ns
  FROM gaps WHERE cause NOT IN ('throttled', 'offline', 'suspended')
)
SELECT printf('%s lost in %d gap%s, %.3f ms of CPU time (%.2f%% of the trace); nothing is paired across a gap',
  CASE WHEN lost IS NULL THEN 'an unknown number of events were'
    ELSE printf('%s%d events (%.3f%%) were', iif(uncounted, 'at least ', ''), lost,
      100.0 * lost / (lost + (SELECT total(count) FROM event_types))) END,
  gaps, iif(gaps = 1, '', 's'), cpu_ns / 1e6,
  min(100, 100 * cpu_ns / max(span.ns * (SELECT count(*) FROM cpus), 1)))
FROM losses, span WHERE gaps;

--: warning
SELECT printf('the kernel throttled sampling %d times, so samples are missing', count(*))
FROM gaps WHERE cause = 'throttled' GROUP BY cause;

--: note
SELECT printf('only CPU%s %s %s recorded; a wait that leaves %s has no known length', iif(many, 's', ''), value,
  iif(many, 'were', 'was'), iif(many, 'them', 'it'))
FROM (SELECT value, value GLOB '*[,-]*' AS many FROM meta WHERE key = 'recorded_cpus' AND value NOT NULL)
UNION ALL
SELECT 'only some tasks were recorded; what the CPUs did while they ran other tasks is unknown'
FROM meta WHERE key = 'recorded_tasks' AND value = 'some'
  AND (EXISTS (SELECT 1 FROM event_types WHERE is_tracepoint)
    OR (SELECT value NOT NULL FROM meta WHERE key = 'switch_source'))
UNION ALL
SELECT printf('the machine was suspended for %s; that time is left out', format_duration(sum(end_ns - start_ns)))
FROM gaps WHERE cause = 'suspended' GROUP BY cause
UNION ALL
SELECT printf('time offline is left out: %s', group_concat(printf('%s on CPU %d', format_duration(ns), cpu), ', '))
FROM (SELECT cpu, sum(end_ns - start_ns) AS ns FROM gaps WHERE cause = 'offline' GROUP BY cpu) GROUP BY 'all';

--: error
SELECT printf('--time %s lies outside the trace, which spans %d.%09d,%d.%09d%s%s', :time,
  first_ns / 1000000000, first_ns % 1000000000, last_ns / 1000000000, last_ns % 1000000000,
  (SELECT ' and began at ' || value FROM meta WHERE key = 'date'),
  iif(:to_ns < first_ns AND :time NOT GLOB '*[:@+]*', '. A + counts from its start, as in +1s,+150ms', ''))
FROM (SELECT value AS first_ns FROM meta WHERE key = 'first_ns'),
  (SELECT value AS last_ns FROM meta WHERE key = 'last_ns')
WHERE :time IS NOT NULL AND (:from_ns > last_ns OR :to_ns < first_ns)
UNION ALL
SELECT iif(highest IS NULL, 'the trace does not say on which CPU events happened, so -C cannot apply',
  printf('-C names CPU %d, but the highest in the trace is %d', :highest_cpu, highest))
FROM (SELECT max(max(cpu), coalesce((SELECT value - 1 FROM meta WHERE key = 'cpu_count'), 0)) AS highest FROM cpus)
WHERE :highest_cpu > coalesce(highest, -1);

-- What is wrong in this trace, who suffers from it, and which command shows the evidence?
--
-- Needs:   nothing. Each rule checks what the trace allows, and the rest is listed as unchecked.
-- Columns: rank, kind, tid, cause, cost_ns, start_ns, end_ns, summary, next_command, comm, cpu.
--
-- The rules are the files in rules/, which diagnose/findings runs. start_ns and end_ns are those of the worst instance.

--: summary What is wrong: a short ranked list of findings, each with its evidence
--: example -n myapp trace.dat
--: order 5
--: takes name "only what the tasks with this name suffer"
--: takes pid tid
--: option -T --top N count "how many findings; in text, 10"
--: sort cost rank
--: sort time start_ns

--: include diagnose/findings

--: [!text] rows
SELECT rank, kind, tid, cause, cost_ns, start_ns, end_ns, summary, next_command, comm, cpu
FROM findings WHERE rank <= coalesce(:top, rank) ORDER BY /*sort*/ rank /*end*/, rank;

--: text
--: row "#{rank}  {kind}, {cost}\n    {summary}\n    {worst}To see it:\n"
--: row "      {next_command}\n\n"
SELECT *, coalesce(format_duration(cost_ns), 'of unknown cost') AS cost,
  coalesce('Worst from ' || format_time(start_ns) || ' to ' || format_time(end_ns) || '. ', '') AS worst
FROM findings
WHERE rank <= coalesce(:top, 10) ORDER BY /*sort*/ rank /*end*/, rank;

--: text
--: row "{line}\n"
SELECT iif(EXISTS (SELECT 1 FROM figures), 'Nothing stands out. These were looked at:', 'Nothing could be checked.')
  AS line
WHERE NOT EXISTS (SELECT 1 FROM findings);

--: text
--: row "    {kind:-12}{subject:-46}{figure}\n"
SELECT * FROM figures WHERE NOT EXISTS (SELECT 1 FROM findings) ORDER BY id;

--: text
--: row "{line}\n"
SELECT printf('A run or wait of under %s is not looked at singly; --param urgent=TIME changes that.',
  format_duration(urgent_ns)) AS line
FROM limits WHERE NOT EXISTS (SELECT 1 FROM findings) AND EXISTS (SELECT 1 FROM figures WHERE figure = 'none')
UNION ALL
SELECT '' WHERE NOT EXISTS (SELECT 1 FROM findings) AND EXISTS (SELECT 1 FROM unchecked)
UNION ALL
SELECT 'Not checked, or only in part:' WHERE EXISTS (SELECT 1 FROM unchecked)
UNION ALL
SELECT * FROM (
  SELECT printf('    %s: %s', group_concat(kind, ', '), reason) FROM unchecked GROUP BY reason ORDER BY min(rowid))
UNION ALL
SELECT '    To check all, record with: ' || record_command FROM fuller_recording;

--: [!text] note
SELECT printf('not checked, or only in part: %s. To check all, record with: %s',
  (SELECT group_concat(kind, ', ') FROM (SELECT DISTINCT kind FROM unchecked)), record_command)
FROM fuller_recording;

--: note
SELECT printf('%d more finding%s; --top %d shows all', count(*) - 10, iif(count(*) = 11, '', 's'), count(*))
FROM findings WHERE :text AND :top IS NULL GROUP BY 'all' HAVING count(*) > 10;

SELECT printf('no task in the trace is called %s', (SELECT group_concat(value, ' or ') FROM json_each(:names)))
WHERE :name NOT NULL AND NOT EXISTS (SELECT 1 FROM tasks WHERE tid > 0 AND name_matches(comm, tid));

-- A sleep is no fault, but whoever asks about one task wants to know where its time went.
SELECT printf('%s slept for %s, which is no fault in itself. To see what it waited for: %s', words,
  format_duration(sum(total_ns)), command_line(printf('critical-path -t %d%s', w.tid, window_option)))
FROM scope, _absence_totals AS a CROSS JOIN sufferers AS s USING (task) CROSS JOIN task_words AS w ON w.id = task
WHERE :text AND is_filtered AND tag IN (1, 2) AND NOT EXISTS (SELECT 1 FROM findings)
GROUP BY task HAVING sum(total_ns) >= (SELECT total_ns FROM limits) ORDER BY sum(total_ns) DESC LIMIT 1;

--: include parts/task-notes

--: headline
SELECT 'What the findings cost, as a share of the time', 100 * (SELECT total(cost_ns) FROM findings) / window_ns,
  '%', 1, (SELECT 'most in ' || kind FROM findings ORDER BY rank LIMIT 1)
FROM scale;

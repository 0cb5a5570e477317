-- The page's findings, which are those of diagnose, and what it looked at or could not check.

--: include diagnose/findings

--: rows
--: head "findings"
SELECT rank, kind, tid, cpu, cost_ns, start_ns, end_ns, summary, next_command
FROM findings WHERE rank <= 10 ORDER BY rank;

--: rows
--: head "figures"
SELECT kind, subject, figure FROM figures ORDER BY id;

--: rows
--: head "unchecked"
SELECT group_concat(kind, ', ') AS kinds, reason, (SELECT record_command FROM fuller_recording) AS record_command
FROM unchecked GROUP BY reason ORDER BY min(rowid);

--: rows
--: head "places"
SELECT json_array('finding', cpu, tid, start_ns, end_ns) FROM findings WHERE rank <= 10 ORDER BY rank;

--: note
SELECT printf('these are the first 10 of %d findings; diagnose --top %d shows all', count(*), count(*))
FROM findings GROUP BY 'all' HAVING count(*) > 10;

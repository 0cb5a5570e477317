-- The places that earlier parts of the page link to, as the table places, the most important first.
--
-- A part adds one as json_array(reason, cpu, tid, start_ns, end_ns). The reason is `finding`, `wait` or `path` for a
-- worst case, `leg` for a part of one on some CPU, and `link` for the longest case in a row of a table.

--: include html/window

--: setup
CREATE TEMP TABLE places AS
SELECT key AS place, json_extract(value, '$[0]') AS reason, json_extract(value, '$[1]') AS cpu,
  json_extract(value, '$[2]') AS tid, max(json_extract(value, '$[3]'), from_ns) AS start_ns,
  min(json_extract(value, '$[4]'), to_ns) AS end_ns
FROM shown, json_each(:places) WHERE start_ns <= end_ns;

-- All that spreads/profile knows of one trace, as one JSON value in the table profile. It is for copies of diff.sql
-- that read :profile_a, which take the members of `rows` by position. SQLite holds the value in memory.

--: include spreads/profile

--: setup
CREATE TEMP TABLE profile AS
SELECT json_set(json, '$.rows', json((
  SELECT json_group_array(json_array(
    class, name, metric, count, total_ns, p99_ns, max_ns, max_start_ns, rate, load_ns, p99_low_ns, p99_high_ns))
  FROM own_figures))) AS json
FROM outline;

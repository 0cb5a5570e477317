-- Sorts the chosen tasks for --by cgroup into two tables.
--
-- `settled` has those that kept one cgroup for the whole window, so the stored sums of each belong to it. `movers` has
-- each stay of the others, whose single facts must be summed anew.

--: setup
CREATE TEMP TABLE movers AS
SELECT * FROM task_cgroups
WHERE task IN (SELECT task FROM task_cgroups GROUP BY task HAVING count(*) > 1)
  AND name_matches(comm, tid) AND task_matches(pid, tid);

CREATE TEMP TABLE settled AS
SELECT t.id AS task, m.cgroup FROM tasks AS t LEFT JOIN task_cgroups AS m ON m.task = t.id
WHERE t.tid > 0 AND t.id NOT IN (SELECT task FROM movers)
  AND name_matches(t.comm, t.tid) AND task_matches(t.pid, t.tid);

--: include tasks/cgroup-note

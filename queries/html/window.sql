-- The time that the page shows, as the view shown.

--: setup
CREATE TEMP VIEW shown AS
SELECT max(from_ns, coalesce((SELECT value FROM meta WHERE key = 'first_ns'), 0)) AS from_ns,
  min(to_ns, coalesce((SELECT value FROM meta WHERE key = 'last_ns'), 0)) AS to_ns, all_cpus
FROM selection;

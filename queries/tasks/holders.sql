-- Names those who may hold a CPU that a task wants, by the `kind` and `holder` that the sweeps give.

--: setup
CREATE TEMP TABLE holders (kind INTEGER, holder INTEGER, cause_class TEXT, cause TEXT, cause_tid INTEGER);
INSERT INTO holders
SELECT 0, id, 'task', comm, tid FROM tasks
UNION ALL SELECT 1, id, class, name, NULL FROM sources
UNION ALL SELECT 2, NULL, 'unknown', NULL, NULL
UNION ALL SELECT 3, source, 'throttled', cause, NULL FROM _throttles GROUP BY source
UNION ALL SELECT 4, NULL, 'crowd', 'over 64 tasks waiting', NULL;
CREATE INDEX temp.holders_by_key ON holders (kind, holder);

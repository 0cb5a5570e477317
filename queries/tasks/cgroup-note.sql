-- Says why --by cgroup has only a row for the unknown.

--: note
SELECT 'the trace tells no task''s cgroup. Record with kwork-record, or with perf record --all-cgroups'
WHERE NOT EXISTS (SELECT 1 FROM _memberships WHERE cgroup NOT NULL);

-- Does a task stall to reclaim or compact memory?
--
-- kswapd and kcompactd do so in order that others need not, and stall nobody. With enough memory no other task ever
-- does, so one tick's length is enough.

--: setup
INSERT INTO checks (kind, subject, needs, once_ns, urgent_ns)
VALUES ('reclaim', 'stalls for memory', 'reclaim', (SELECT tick_ns FROM limits), (SELECT urgent_ns FROM limits));

INSERT INTO phrases VALUES
  ('cgroup reclaim', '{who} stalled for {amount} to reclaim memory, at the limit of its cgroup {cgroup}.{others}'),
  ('cgroup reclaim', '{who} stalled for {amount} to reclaim memory, at the limit of its cgroup.{others}'),
  ('direct reclaim', '{who} stalled for {amount} to reclaim memory, of which too little was free.{others}'),
  ('node reclaim', '{who} stalled for {amount} to reclaim memory on its NUMA node.{others}'),
  ('compaction reclaim', '{who} stalled for {amount} to compact memory.{others}');

INSERT INTO symptoms (root, cause, culprit, task, start_ns, end_ns, cost_ns, count, worst_ns)
SELECT printf('reclaim %s %s', name, cgroup), name, cgroup, f.task, f.start_ns, f.end_ns, cost_ns, count, worst_ns
FROM stalls AS f CROSS JOIN sources AS s ON s.id = source CROSS JOIN tasks AS t ON t.id = f.task
LEFT JOIN named_cgroups AS m
  ON name = 'cgroup' AND m.task = f.task AND f.start_ns >= m.start_ns AND f.start_ns < m.end_ns
WHERE class = 'reclaim' AND NOT coalesce(comm, '') REGEXP '^(kswapd[0-9]|kcompactd[0-9]|khugepaged$)';

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase(cause || ' reclaim', 'who', who, 'amount', amount, 'cgroup', culprit, 'others', others),
  printf('report -k reclaim --by task%s', window_option)
FROM verdicts, scope;

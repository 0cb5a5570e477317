-- Says what a reader of the chosen spans could mistake, and how to get the names that are missing.

--: note
WITH shown AS MATERIALIZED (
  SELECT s.class, s.name, s.num, t.comm, count FROM chosen_totals
  JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task WHERE count
)
SELECT iif(arch IS NULL,
  'syscalls are shown by number, since the trace does not tell its architecture. Give it, as in --arch x86-64',
  printf('syscalls that have no name here on %s are shown by number', arch))
FROM (SELECT (SELECT value FROM meta WHERE key = 'arch') AS arch)
WHERE EXISTS (SELECT 1 FROM shown WHERE class = 'syscall' AND name GLOB 'syscall*_[0-9]*')
  AND (arch IS NULL OR :arch IS NULL)
UNION ALL
SELECT 'a lock with no symbol goes by its type alone. To see its callers, record with -g, and give --kallsyms if '
  || 'the trace lacks the kernel''s symbols'
WHERE EXISTS (SELECT 1 FROM shown WHERE class = 'lock' AND name NOT GLOB '* *')
UNION ALL
SELECT printf('%d of the compactions ran in kcompactd, in the background, and so stalled no task', sum(count))
FROM shown WHERE class = 'reclaim' AND comm GLOB 'kcompactd*' GROUP BY class
UNION ALL
SELECT printf('an exit for %s lasts while the guest is idle, so its time is no cost', min(name))
FROM shown WHERE class = 'kvm' AND name IN ('HLT', 'hlt', 'idle-halt', 'WFx') GROUP BY class;

--: include runs/partial-span-note

--: [by=holder] note
SELECT 'only lock:contended_release tells who held a lock, and the trace has none. Newer kernels have that event'
WHERE class_matches('lock') AND NOT EXISTS (SELECT 1 FROM event_types WHERE name = 'contended_release' AND count);

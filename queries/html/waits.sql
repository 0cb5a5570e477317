-- The page's worst waits, as explain tells them.

--: include parts/explain-waits
--: include parts/explain-chain
--: include parts/explain-causes
--: include parts/explain-story

-- A wait that moved between CPUs belongs to none of them.
--: rows
--: head "waits"
SELECT rank, class, name, tid, iif(EXISTS (SELECT 1 FROM legs WHERE rank = e.rank AND cpu <> e.cpu), NULL, cpu) AS cpu,
  start_ns, end_ns, latency_ns
FROM explained AS e ORDER BY rank;

--: rows
--: head "causes"
SELECT rank, class, name, tid, ns FROM whole_causes WHERE ns AND place <= 12 ORDER BY rank, place;

--: rows
--: head "story"
SELECT rank, line FROM story ORDER BY rank, part, place;

--: rows
--: head "anchors"
SELECT cpu, start_ns, end_ns FROM legs WHERE cpu NOT NULL ORDER BY rank, start_ns;

-- What are tasks and kernel work called in a sentence?
--
-- Gives:  phrases                   the templates for phrase(), to which a report adds its own
--         source_words, task_words  the `words` for each row of sources and of tasks

--: setup
CREATE TEMP TABLE phrases (key TEXT, template TEXT);
CREATE INDEX temp.phrases_by_key ON phrases (key);
INSERT INTO phrases VALUES
  -- These name kernel work, by its class. Any other class takes 'work'.
  ('irq',               'irq {num} ({name})'),
  ('irq',               'irq {num}'),
  ('irq',               'irq {name}'),
  ('irq',               'an interrupt that the trace does not name'),
  ('vector',            'interrupt {name}'),
  ('vector',            'interrupt {num}'),
  ('workqueue',         'work item {name}'),
  ('nmi',               'NMI handler {name}'),
  ('idle',              'idle'),
  ('work',              '{class} {name}'),
  ('work',              '{class} {num}'),
  ('work',              'a {class} that the trace does not name'),

  -- These name a task.
  ('task',              '{comm} (tid {tid}, {prio})'),
  ('task',              '{comm} (tid {tid})'),

  -- These follow the word "throttled", by the cause in _throttles.
  ('cgroup quota',      'by its cgroup''s CPU quota'),
  ('RT throttling',     'by the limit on real-time tasks (sched_rt_runtime_us)'),
  ('fair server',       'by the fair server');

-- A name such as hrtimer_wakeup tells its class already.
CREATE TEMP VIEW source_words AS
SELECT id, class, name, num, coalesce(
  phrase(class, 'name', name, 'num', num),
  iif(name GLOB class || '_*', name, phrase('work', 'class', class, 'name', name, 'num', num))) AS words
FROM sources;

CREATE TEMP VIEW task_words AS
SELECT id, tid,
  iif(tid > 0, phrase('task', 'comm', coalesce(comm, 'a task'), 'tid', tid, 'prio', NULL), NULL) AS words
FROM tasks;

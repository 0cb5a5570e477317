-- These are the sentences of explain. Of the templates with one key, phrase() takes the first whose values are known.

--: setup
INSERT INTO phrases VALUES
  -- These describe the holders of a CPU.
  ('priority',          '{prio}, boosted from {own}'),
  ('priority',          '{prio}'),
  ('holder is waiter',  '{task}, the task itself'),
  ('holder is worker',  '{task}, its worker'),
  ('holder unknown',    'unknown ({why})'),
  ('holder unknown',    'unknown'),
  ('holder throttle',   '(it was throttled {how})'),
  ('holders left',      '{count} others'),

  -- These tell of a gap, by its cause. Any other cause takes 'lost'.
  ('lost',              'events are lost'),
  ('was lost',          'events were lost'),
  ('suspended',         'the machine is suspended'),
  ('was suspended',     'the machine was suspended'),
  ('was offline',       'the CPU was offline'),

  -- A story opens with a headline and a verdict.
  ('headline',          '#{rank}  {who} waited {length} for CPU {cpu}, from {start:s} to {end:s}'),
  ('headline',          '#{rank}  {who} waited {length}, from {start:s} to {end:s}'),
  ('open headline',     '#{rank}  {who} waited at least {length} for CPU {cpu}, from {start:s}'),
  ('open headline',     '#{rank}  {who} waited at least {length}, from {start:s}'),
  ('verdict most',      '    Most of it, {percent:f1}%, went to {holder}.'),
  ('verdict largest',   '    The largest share, {percent:f1}%, went to {holder}.'),
  ('verdict throttled', '    It was throttled {how} for {percent:f1}% of that time.'),
  ('verdict idle',      '    The CPU was idle for {percent:f1}% of that time.'),
  ('verdict unknown',   '    The trace does not show who held the CPU for {percent:f1}% of that time.'),
  ('verdict gap',       '    The largest share went to {holder}. Then {why}, so its end is unknown.'),
  ('verdict gap',       '    Then {why}, so its end is unknown.'),

  -- Then come the steps, by `step`, and for a run by its class.
  ('step',              '    {offset:12}  CPU {cpu:-3} {event}'),
  ('step',              '    {offset:12}          {event}'),
  ('expire',            '{work} is due'),
  ('raise',             '{work} is raised {where}'),
  ('raise',             '{work} is raised'),
  ('queue',             '{work} is queued {where}'),
  ('queue',             '{work} is queued'),
  ('wake',              '{waker} wakes {task}'),
  ('wake',              '{task} is woken'),
  ('preempt',           '{task} is taken off the CPU, still runnable'),
  ('migrate',           '{task} is moved to this CPU'),
  ('run task',          '{task} gets the CPU'),
  ('run interrupt',     '{work} comes in'),
  ('run hrtimer',       '{work} fires, {delay} late'),
  ('run hrtimer',       '{work} fires'),
  ('run workqueue',     '{work} starts in {task}'),
  ('run workqueue',     '{work} starts'),
  ('run',               '{work} starts'),
  ('gap',               '{why}, for {gap}'),
  ('trace_end',         'the recording ends'),
  -- An interrupt that was not recorded looks like the task that it interrupted, so a task is not said to raise work.
  ('where',             'in {work}'),
  ('where',             'while {task} runs'),
  ('where idle',        'in {work}'),
  ('where idle',        'on an idle CPU'),

  -- Last come the shares of each phase.
  ('phase',             '    Meanwhile, {cpus} held by:'),
  ('phase late',        '    While the timer was late ({length}), {cpus} held by:'),
  ('phase fired',       '    After it fired ({length}), {cpus} held by:'),
  ('one cpu',           'CPU {list} was'),
  ('one cpu',           'the CPU was'),
  ('several cpus',      'CPUs {list} were'),
  ('share',             '    {length:12}  {percent:5f1}%  {bar:-20}  {holder}');

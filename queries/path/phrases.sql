-- These are the sentences of critical-path. Of the templates with one key, phrase() takes the first whose values are
-- known.

--: setup
INSERT INTO phrases VALUES
  -- These say what a task did, by its state and the class of the cause. Any other class takes the state alone.
  ('is running',            'ran{time}'),
  ('is interrupted',        'was interrupted{time} by {cause}'),
  ('is runnable',           'was kept off {cpu}{time} by {cause}'),
  ('is runnable idle',      'was runnable{time} while {cpu} was idle'),
  ('is runnable unknown',   'was runnable{time}, and who held {cpu} is unknown'),
  ('is runnable throttled', 'was throttled{time} {cause}'),
  ('is sleeping',           'slept{time}{where}{until}'),
  ('is blocked',            'was blocked{time}{where}{until}'),
  ('is stopped',            'was stopped{time}{until}'),
  ('is unknown',            'cannot be followed{time}: {why}'),
  -- A link has these two in place of a state if the task had no CPU yet, or if the trace lacks its switch-out.
  ('is unborn',             'had yet to start{time}{until}'),
  ('is asleep',             'was off the CPU{time}{until}'),

  ('time',               ' {count} times for a total of {length}'),
  ('time',               ' for {length}'),
  ('cpu',                'CPU {number}'),
  ('cpu',                'its CPU'),
  ('asleep in',          ' in {syscall}, at {site}'),
  ('asleep in',          ' in {syscall}'),
  ('asleep in',          ' at {site}'),
  ('until task',         ', waiting for {cause}'),
  ('until unborn',       ', waiting for its parent {cause}'),
  ('until block',        ', waiting for disk {cause}'),
  ('until timer',        ', until a timer ({cause}) fired'),
  ('until timer',        ', until a timer fired'),
  ('until not woken',    ', and was still asleep where the trace ends or has a gap'),
  ('until unknown',      ', and the trace shows no waker'),
  ('until',              ', until {cause} woke it'),

  ('why lost',           'events were lost'),
  ('why suspended',      'the machine was suspended'),
  ('why offline',        'a CPU was offline'),
  ('why unwoken',        'it went to sleep, and its wakeup was not recorded'),
  ('why',                'the trace does not show what it did'),

  -- The leading sentence runs from the task, along the links, to the largest share.
  ('sentence',           '{number}{task} {clauses}.'),
  ('first link',         '{did}, which '),
  ('later link',         'waited for {task}, which '),
  ('links left out',     'waited, through {count} more tasks, for {task}, which '),
  ('ending kept off',    '{cause} kept off {cpu} for {length}'),
  ('window',             '    Those {share} are {percent:f1}% of {span}, which took {length} from {from:s} to {to:s}.'),
  ('window',             '    Those {share} are {percent:f1}% of the {length} from {from:s} to {to:s}.'),
  -- This follows if the largest share is under half of the path.
  ('spread',             '    The path as a whole is {states}. {percent:f1}% of it is in {count} awaited tasks.'),
  ('spread',             '    The path as a whole is {states}.'),
  ('spread state',       '{percent:f1}% {state}'),
  ('state runnable',     'waiting for a CPU'),

  ('title 1',            '    The chain to the largest share:'),
  ('chain line',         '    {length:12}  {indent}{task} {did} ({count} times)'),
  ('chain line',         '    {length:12}  {indent}{task} {did}'),
  ('chain gap',          '                            ... {count} more tasks ...'),
  ('sleeper frames',     '{margin}sleeper: {frames}'),
  ('waker frames',       '{margin}waker:   {frames}'),
  ('title 2',            '    Where the time went:'),
  ('share',              '    {length:12}  {percent:5f1}%  {bar:-20}  {what}'),
  ('shares left',        '{count} others'),
  ('title 3',            '    The steps:'),
  ('step',               '    {start:17s}  {length:12}  {indent}{task} {did}{rest}'),
  ('step rest',          ' ({length} of it had other causes)'),
  ('step interrupted',   ' (interrupted for {length} of it)');

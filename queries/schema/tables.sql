-- The stored tables. Most users want the views in views.sql, which join these into readable rows.
-- Times are nanoseconds on the trace's clock, and NULL means unknown. Addresses keep their bit
-- pattern, so kernel addresses are negative: print them with printf('%x', address).

/*
 * This file is the registry of tables: registry.awk compiles it, and the man page is made from it.
 * Above each table, a line that starts with `--:` has these clauses, with commas between them.
 *
 *   version N            the version of the schema that added the table. An older database derives
 *                        it from its ev_ tables
 *   needs TABLE...       what must be loaded for its rows to be whole. A name may be a pattern
 *   always               it is small, so it is filled even if no statement reads it
 *   in summaries         a summary from kwork-record -b has it too
 *   only in summaries    only a summary gives it rows, so it has no producer and is never derived
 *   numbered on demand   columns that refer to it have values only when it is loaded
 *   readable in part     the view _loaded_TABLE shows its rows without loading what it needs
 *
 * One or two more name the producer, which is a C function or a kind of fact.
 *
 *   facts NAME           the model emits FACT_NAME, and the columns after `id` are the members of
 *                        struct NAME_fact
 *   sums TABLE with F    F adds each fact of TABLE to a struct totals
 *   watched by F         F sees each sample, after the model has
 *   filled by F          F appends the rows once the trace has been read
 *
 * Functions run in the order of this file. One that fills several tables runs once, at the last.
 */

--: version 1, always, in summaries, filled by load_overview
CREATE TABLE meta ( -- Facts about the whole trace, such as hostname, kernel, first_ns and last_ns.
  key TEXT, -- What the fact is.
  value -- Its value.
);

--: version 1, always, in summaries, filled by load_overview
CREATE TABLE cpus ( -- The CPUs that have events or gaps.
  cpu INTEGER PRIMARY KEY, -- Its number.
  first_ns INTEGER, -- Its first event.
  last_ns INTEGER -- Its last event.
);

--: version 1, always, in summaries, filled by load_overview
CREATE TABLE gaps ( -- Stretches from which events are missing. Nothing pairs across one.
  start_ns INTEGER, -- The last moment before the loss.
  end_ns INTEGER, -- The first moment after it.
  cpu INTEGER, -- NULL if it may have hit any CPU.
  lost INTEGER, -- How many events, if the trace says.
  cause TEXT -- lost, overwritten, damaged, offline, suspended, or throttled (which pauses only a counter's samples).
);

--: version 1, always, in summaries, filled by load_overview
CREATE TABLE tasks ( -- Threads. A reused tid is a new task, and each CPU has its own idle task.
  id INTEGER PRIMARY KEY, -- What `task` columns refer to.
  tid INTEGER, -- The thread id; 0 for idle.
  pid INTEGER, -- The process id, if the trace tells.
  comm TEXT, -- Its latest name.
  parent INTEGER, -- The task that forked it.
  fork_ns INTEGER, -- When it was born.
  exit_ns INTEGER, -- When it began to exit.
  label TEXT -- As text reports show it: comm[tid], comm[tid/pid] or <idle>.
);

--: version 1, needs switch_facts, filled by load_overview
CREATE TABLE aliases ( -- Each task under each name that it had at a context switch.
  id INTEGER PRIMARY KEY, -- What `alias` columns refer to.
  label TEXT, -- As in tasks, with that name.
  comm TEXT, -- The name.
  pid INTEGER, -- The task's process.
  task INTEGER -- The row in tasks.
);

--: version 3, filled by load_memberships
CREATE TABLE _memberships ( -- Tasks' stays in cgroups. See the view task_cgroups.
  task INTEGER REFERENCES tasks, -- The member.
  start_ns INTEGER, -- When it moved in; 0 for its first cgroup.
  end_ns INTEGER, -- When it moved out; later than any event for its last.
  cgroup TEXT -- The path.
);

--: version 1, always, in summaries, filled by load_overview
CREATE TABLE classes ( -- The kinds of kernel work, and whether this trace has their events.
  name TEXT, -- As given to -k.
  run_events TEXT, -- The events that runtimes need.
  delay_events TEXT, -- The events that delays need; NULL if the class has no delay.
  has_runs INTEGER, -- 1 if the first were recorded.
  has_delays INTEGER -- 1 if the second were.
);

--: version 1, always, in summaries, filled by load_event_types
CREATE TABLE event_types ( -- The tracepoints and counters that were recorded.
  id INTEGER PRIMARY KEY, -- What `event_totals.source` refers to.
  event TEXT, -- system:name, or the name alone.
  system TEXT, -- NULL if unknown, or for a counter.
  name TEXT, -- Without the system.
  is_tracepoint INTEGER, -- 0 for a counter.
  count INTEGER, -- In the whole trace.
  table_name TEXT, -- The ev_ table that holds its events.
  short_name TEXT, -- The shorter view of that table, if there is one.
  print_format TEXT -- The kernel's print fmt.
);

--: version 1, filled by load_event_types
CREATE TABLE event_fields ( -- The fields of each tracepoint, as the kernel declares them.
  event INTEGER, -- The row in event_types.
  position INTEGER, -- Among the event's own columns in its ev_ table, from 0.
  name TEXT, -- The kernel's.
  c_type TEXT, -- As declared.
  kind TEXT, -- integer, pointer, text, bytes, or message for the text of a marker or trace_printk().
  size INTEGER, -- In bytes; for a field of varying size, that of its descriptor.
  element_size INTEGER, -- Of an array's elements.
  is_signed INTEGER -- 1 if the kernel says so.
);

--: version 1, filled by load_kernel_strings
CREATE TABLE kernel_strings ( -- Constant strings in the kernel, which some fields point to.
  address INTEGER PRIMARY KEY, -- Where it is.
  text TEXT -- The string.
);

--: version 1, watched by load_task_name
CREATE TABLE task_names ( -- The names that tasks had when events happened in them.
  seq INTEGER PRIMARY KEY, -- The common_seq of the first event under this name.
  task INTEGER REFERENCES tasks, -- The row in tasks.
  comm TEXT -- The name.
);

--: version 2, watched by load_repeat
CREATE TABLE _repeats ( -- Events from a second recording of their tracepoint, which reports leave out.
  seq INTEGER PRIMARY KEY -- The event's common_seq.
);

--: version 1, always, in summaries, filled by load_sources
CREATE TABLE sources ( -- Whatever holds a CPU or is called: an irq handler, a function, an hcall.
  id INTEGER PRIMARY KEY, -- What `source` columns refer to.
  class TEXT, -- As given to -k; idle or unknown; or kvm_hcall or kvm_hypercall.
  name TEXT, -- Bare, such as eth0 or NET_RX. A function with no symbol goes by its address.
  num INTEGER, -- The irq, vector or opcode.
  address INTEGER, -- Of the function.
  prefix TEXT, -- What marks the class in text reports, such as (s).
  label TEXT, -- As text reports show it, such as (s)NET_RX:3.
  self_known INTEGER -- 0 if the trace cannot tell this source's share of the timeline.
);

--: version 1, numbered on demand, needs counter_types, watched by note_call_chain, filled by load_stacks
CREATE TABLE stacks ( -- The frames of call chains, innermost first.
  id INTEGER PRIMARY KEY, -- Equals stack + depth, which makes a chain quick to find.
  stack INTEGER, -- What `stack` columns refer to.
  depth INTEGER, -- From 0.
  address INTEGER, -- The instruction's.
  in_user INTEGER, -- 1 for a frame in user space.
  symbol TEXT, -- The function.
  offset INTEGER, -- From the function's start.
  module TEXT, -- The kernel module or the program; NULL for the kernel itself.
  binary INTEGER, -- For a frame in user space, the row in binaries.
  file_offset INTEGER -- Where it lies in that file.
);

--: version 1, needs stacks, filled by load_stacks
CREATE TABLE binaries ( -- The programs and libraries that frames lie in.
  id INTEGER PRIMARY KEY, -- What `stacks.binary` refers to.
  path TEXT, -- On the target.
  build_id TEXT, -- In hexadecimal, if the trace has it.
  symbols_from TEXT, -- The file that gave its symbols.
  problem TEXT -- Why no file did.
);

--: version 1, in summaries, filled by load_symbols
CREATE TABLE symbols ( -- The traced kernel's symbols, which ksym() looks up.
  address INTEGER PRIMARY KEY, -- Where it starts.
  size INTEGER, -- How far it reaches.
  name TEXT, -- Its name.
  module TEXT -- NULL for the kernel itself.
);

--: version 1, facts run
CREATE TABLE run_facts ( -- Runs of kernel work, in the order they ended. See the view kwork.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The start, or the end if the start is missing.
  duration_ns INTEGER, -- Elapsed; NULL if either end is missing.
  cpu INTEGER, -- Where it started.
  source INTEGER REFERENCES sources, -- What ran.
  task INTEGER REFERENCES tasks, -- The task that ran it, or that it interrupted.
  missing INTEGER, -- 0 nothing, 1 its start, 2 its end.
  self_ns INTEGER, -- Its share of the timeline. Void unless sources.self_known.
  handled INTEGER, -- For an irq or NMI, whether the handler claimed it.
  delay_ns INTEGER, -- From the first raise, or an hrtimer's expiry, to the start.
  last_delay_ns INTEGER, -- From the last raise.
  raiser INTEGER REFERENCES tasks, -- The task in which the first raise happened.
  level INTEGER, -- The context: 0 task, 1 softirq, 2 hard irq.
  stack INTEGER REFERENCES stacks -- The call chain at its start.
);

--: version 1, facts timeline
CREATE TABLE timeline_facts ( -- Who held each CPU, in the order they let go. See the view timeline.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The start.
  duration_ns INTEGER, -- Above 0.
  cpu INTEGER, -- The CPU held.
  source INTEGER REFERENCES sources, -- The holder.
  task INTEGER REFERENCES tasks, -- The task on the CPU. Void if the source's class is unknown.
  level INTEGER, -- The context: 0 task, 1 softirq, 2 hard irq.
  prio INTEGER -- The task's kernel priority, inherited or its own: lower is more urgent, 120 is nice 0.
);

--: version 1, facts hcall
CREATE TABLE hcall_facts ( -- Hypervisor calls, in the order they ended. See the view hcalls.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The start, or the end if the start is missing.
  duration_ns INTEGER, -- NULL if either end is missing, and for kvm_hypercall.
  cpu INTEGER, -- Where it started.
  source INTEGER REFERENCES sources, -- The call.
  task INTEGER REFERENCES tasks, -- The caller, or on a host the vCPU's thread.
  missing INTEGER, -- 0 nothing, 1 its start, 2 its end.
  retval INTEGER -- The result; negative for a failure.
);

--: version 3, facts span
CREATE TABLE _span_facts ( -- Spans that hold no CPU, in the order they ended. See the view spans.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The start, or the end if the start is missing.
  duration_ns INTEGER, -- NULL if either end is missing.
  cpu INTEGER, -- Where it started.
  source INTEGER REFERENCES sources, -- What it is.
  task INTEGER REFERENCES tasks, -- The task in which it started.
  missing INTEGER, -- 0 nothing, 1 its start, 2 its end.
  self_ns INTEGER, -- In a class whose spans nest, the duration without the spans inside.
  delay_ns INTEGER, -- From what asked for it to the start.
  stack INTEGER REFERENCES stacks, -- The call chain at its start.
  result INTEGER, -- What its end returned.
  holder INTEGER REFERENCES tasks, -- For a lock, the task that released it last during the wait.
  repeated_ns INTEGER -- For a function that calls itself, the part that those inner calls have added to the totals.
);

--: version 1, facts switch
CREATE TABLE switch_facts ( -- Context switches in time order. See the views switches and slices.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The switch.
  cpu INTEGER, -- Where.
  prev_alias INTEGER, -- The task that leaves, under its name at the time: the row in aliases.
  run_ns INTEGER, -- How long it had the CPU.
  wait_ns INTEGER, -- How long it was off any CPU before that.
  delay_ns INTEGER, -- The last part of that wait, in which it was runnable.
  prev_task INTEGER REFERENCES tasks, -- Its row in tasks.
  prev_tid INTEGER, -- Its tid.
  prev_prio INTEGER, -- Its kernel priority.
  next_alias INTEGER, -- The task that enters, under its name at the time.
  next_task INTEGER REFERENCES tasks, -- Its row in tasks.
  next_tid INTEGER, -- Its tid.
  next_prio INTEGER, -- Its kernel priority.
  voluntary INTEGER, -- 1 if the leaving task goes to sleep, 0 if it is still runnable.
  migrated INTEGER, -- 1 if its slice before this one was on another CPU.
  waker_source INTEGER REFERENCES sources, -- The kernel work that woke it for this slice.
  waker_task INTEGER REFERENCES tasks, -- The task in which that wakeup happened.
  stack INTEGER REFERENCES stacks, -- The call chain at the switch.
  prev_state TEXT -- The leaving task's state, in the traced kernel's letters.
);

--: version 1, facts wait
CREATE TABLE wait_facts ( -- Tasks' waits for a CPU, in the order they ended. See the view waits.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The wakeup or the preemption.
  duration_ns INTEGER, -- To the switch-in; NULL if the trace does not show all of the wait.
  cpu INTEGER, -- Where the task then ran, or else was expected to.
  task INTEGER REFERENCES tasks, -- The one that waited.
  prio INTEGER, -- Its kernel priority.
  preempted INTEGER, -- 1 if it had left the CPU runnable, 0 if it was woken.
  waker_source INTEGER REFERENCES sources, -- The kernel work that woke it; NULL if a task did.
  waker_task INTEGER REFERENCES tasks, -- The task in which the wakeup happened.
  waker_cpu INTEGER, -- Where the wakeup happened.
  timer_lead_ns INTEGER -- If an hrtimer woke it, how long before time_ns the timer expired.
);

--: version 3, facts absence
CREATE TABLE _absence_facts ( -- Times in which a task held no CPU, in time order for each. See the view task_states.
  id INTEGER PRIMARY KEY, -- Its place in the order in which they became known.
  time_ns INTEGER, -- The start.
  duration_ns INTEGER, -- Above 0.
  cpu INTEGER, -- The CPU that it waited for, or that it left to sleep.
  task INTEGER REFERENCES tasks, -- The one that was absent.
  state INTEGER, -- 0 runnable, 1 sleeping, 2 blocked, 3 stopped, 4 new; unknown: 5 asleep, 6 and 8 (D) no wakeup, 7.
  source INTEGER REFERENCES sources, -- The kernel work in which it was woken.
  waker INTEGER REFERENCES tasks, -- The task that carried out the wakeup, unless that was merely interrupted.
  cause_task INTEGER REFERENCES tasks, -- The task that woke it, that asked for that work, or that submitted the I/O.
  lead_ns INTEGER, -- How long before the end it, or the sleeper itself, did so; else 0. NULL if no wakeup ends it.
  syscall INTEGER REFERENCES sources, -- The one that was open.
  stack INTEGER REFERENCES stacks, -- The call chain at the switch-out.
  waker_stack INTEGER REFERENCES stacks, -- The call chain at the wakeup.
  device TEXT -- The block device whose request woke it.
);

--: version 1, facts migration
CREATE TABLE migration_facts ( -- Moves of tasks between run queues, in time order.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The move.
  task INTEGER REFERENCES tasks, -- The one moved.
  from_cpu INTEGER, -- Where it was.
  to_cpu INTEGER, -- Where it goes.
  at_wakeup INTEGER -- 1 if its waker chose the CPU, so that it never waited on from_cpu.
);

--: version 3, facts throttle_sign
CREATE TABLE _throttle_signs ( -- Times in which a CPU passed over a runnable task. See the view _throttles.
  id INTEGER PRIMARY KEY, -- Rises in the order the waits ended.
  time_ns INTEGER, -- The start.
  duration_ns INTEGER, -- The length.
  cpu INTEGER, -- Where the task was queued.
  task INTEGER REFERENCES tasks, -- The one passed over.
  source INTEGER REFERENCES sources, -- An hrtimer that fired beside that time. Each has a row.
  sign INTEGER -- 0 a fair task until the timer, 1 a real-time task until it, 2 a real-time task after it.
);

--: version 1, facts charge
CREATE TABLE charge_facts ( -- CPU time as the scheduler charged it (sched_stat_runtime).
  id INTEGER PRIMARY KEY, -- Its place in time order.
  time_ns INTEGER, -- The charge.
  cpu INTEGER, -- Where it was made.
  task INTEGER REFERENCES tasks, -- The one charged.
  runtime_ns INTEGER -- How much.
);

--: version 2, facts boost
CREATE TABLE _boosts ( -- Times in which a task had inherited a priority (sched_pi_setprio), in the order they ended.
  id INTEGER PRIMARY KEY, -- Its place in that order.
  time_ns INTEGER, -- The start.
  duration_ns INTEGER, -- Until the priority next changed, or the trace ended.
  task INTEGER REFERENCES tasks, -- The one boosted.
  prio INTEGER, -- The kernel priority that it inherited.
  own_prio INTEGER -- The one that it had before.
);

--: version 1, in summaries, watched by note_counts, filled by load_counters
CREATE TABLE counter_types ( -- The events that have counts.
  id INTEGER PRIMARY KEY, -- As in event_types.
  event TEXT, -- As recorded, such as cpu_core/cycles/u.
  pmu TEXT, -- Such as cpu_core, if the name has one.
  name TEXT, -- Without PMU, terms and modifiers.
  scope TEXT, -- The modifiers that limit what is counted, such as u; empty for none.
  leader INTEGER -- The event whose samples read it; NULL if its counts are its samples' periods.
);

--: version 1, needs counter_types, facts sample
CREATE TABLE sample_facts ( -- Samples of counters or that read counters. See the view samples.
  id INTEGER PRIMARY KEY, -- Its place in time order.
  time_ns INTEGER, -- The sample.
  cpu INTEGER, -- Where.
  task INTEGER REFERENCES tasks, -- The task that it hit.
  event INTEGER, -- The row in event_types.
  seq INTEGER, -- Its common_seq in that event's ev_ table.
  place INTEGER REFERENCES stacks, -- The row in stacks of the instruction that it hit.
  stack INTEGER REFERENCES stacks, -- The call chain.
  first_count INTEGER, -- Its first row in counter_facts.
  last_count INTEGER, -- Its last row there.
  comm TEXT -- The task's name at the time.
);

--: version 1, needs counter_types, facts counter
CREATE TABLE counter_facts ( -- What each sample adds to each counter. See the view counters.
  id INTEGER PRIMARY KEY, -- Its place in time order.
  time_ns INTEGER, -- The sample.
  cpu INTEGER, -- Where.
  task INTEGER REFERENCES tasks, -- The task that it hit; NULL if the count takes in lost samples of any task.
  event INTEGER, -- The row in counter_types.
  seq INTEGER, -- The sample's.
  value INTEGER, -- The count since the counter was last read, or else the sample's period.
  estimate INTEGER, -- The value, scaled up if the counter was multiplexed.
  enabled_ns INTEGER, -- How long the counter was enabled for this count, if that was recorded.
  running_ns INTEGER, -- How much of that time it counted.
  place INTEGER REFERENCES stacks -- The sample's; NULL if the count takes in lost samples.
);

--: version 1, in summaries, readable in part, needs block_totals, filled by close_blocks
CREATE TABLE blocks ( -- Stretches of consecutive facts, to find those of a time without a scan.
  totals TEXT, -- The table of totals that the block was summed for.
  facts TEXT, -- The table of facts.
  first_id INTEGER, -- Its first row there.
  last_id INTEGER, -- Its last row there.
  first_ns INTEGER, -- The earliest moment that any of them touches.
  last_ns INTEGER, -- The latest.
  first_total INTEGER, -- Its first row in block_totals.
  last_total INTEGER -- Its last row there.
);

--: version 1, in summaries, readable in part, needs blocks *_facts, filled by close_blocks
CREATE TABLE block_totals ( -- The sums of each block.
  source INTEGER, -- Part of the key, or NULL.
  task INTEGER, -- Part of the key, or NULL.
  cpu INTEGER, -- Part of the key.
  tag INTEGER, -- Part of the key, or NULL.
  count INTEGER, -- The whole intervals.
  total_ns INTEGER, -- Their sum.
  self_ns INTEGER, -- The sum of their self times; NULL if any is unknown.
  min_ns INTEGER, -- The shortest.
  max_ns INTEGER, -- The longest.
  max_start_ns INTEGER, -- Where the earliest of the longest starts.
  first_ns INTEGER, -- The earliest start.
  last_ns INTEGER, -- The latest end.
  incomplete INTEGER, -- Intervals left out for lack of a start or an end.
  crossed INTEGER -- Intervals left out because they cross an edge of --time.
);

-- The tables of totals have the columns of block_totals. They cover what --time and -C select,
-- and docs/schema.md gives the key of each.

--: version 1, in summaries, sums run_facts with sum_run
CREATE TABLE run_totals AS SELECT * FROM block_totals WHERE 0; -- Runtimes of kernel work.

--: version 1, in summaries, sums run_facts with sum_delay
CREATE TABLE delay_totals AS SELECT * FROM block_totals WHERE 0; -- Delays of kernel work.

--: version 1, in summaries, sums timeline_facts with sum_stretch
CREATE TABLE timeline_totals AS SELECT * FROM block_totals WHERE 0; -- The timeline, clipped to the window.

--: version 1, in summaries, sums hcall_facts with sum_hcall
CREATE TABLE hcall_totals AS SELECT * FROM block_totals WHERE 0; -- Hypervisor calls.

--: version 3, sums _span_facts with sum_span
CREATE TABLE _span_totals AS SELECT * FROM block_totals WHERE 0; -- Spans and their delays.

--: version 1, sums switch_facts with sum_slice
CREATE TABLE slice_totals AS SELECT * FROM block_totals WHERE 0; -- Slices, clipped to the window.

--: version 1, sums wait_facts with sum_wait
CREATE TABLE wait_totals AS SELECT * FROM block_totals WHERE 0; -- Tasks' waits for a CPU.

--: version 3, sums _absence_facts with sum_absence
CREATE TABLE _absence_totals AS SELECT * FROM block_totals WHERE 0; -- Absences by state, clipped to the window.

--: version 1, sums charge_facts with sum_charge
CREATE TABLE charge_totals AS SELECT * FROM block_totals WHERE 0; -- CPU time as the scheduler charged it.

--: version 1, needs counter_types, sums counter_facts with sum_count
CREATE TABLE counter_totals AS SELECT * FROM block_totals WHERE 0; -- Counters' counts, in total_ns.

--: version 3, in summaries, only in summaries
CREATE TABLE _summary_ranges ( -- How many of a summary's runtimes, delays and waits lay in each range of lengths.
  measure TEXT, -- run, hcall, first raise, last raise, slice, woken, preempted or since expiry.
  start_ns INTEGER, -- The start of the intervals that were summed.
  end_ns INTEGER, -- Their end.
  source INTEGER REFERENCES sources, -- What ran.
  task INTEGER REFERENCES tasks, -- Whose hcalls, slices or waits they are.
  cpu INTEGER, -- Where.
  bucket INTEGER, -- The log2 bucket that holds the range; NULL if there is no histogram.
  is_unfinished INTEGER, -- 1 for waits that the end of the recording cut short, with their lengths until then.
  count INTEGER, -- How many.
  low_ns INTEGER, -- None is shorter. The least of a key is exact.
  high_ns INTEGER, -- None is longer. The greatest of a key is exact.
  high_start_ns INTEGER, -- Where one of that length starts, if that is known.
  total_ns INTEGER -- Means nothing alone, but over the ranges of a key it adds up to their total.
);

--: version 1, watched by count_event, filled by load_event_totals
CREATE TABLE event_totals AS SELECT * FROM block_totals WHERE 0; -- Counts of events.

/* This one comes last, since other producers add to it. */
--: version 1, always, in summaries, readable in part, needs symbols counter_types, filled by load_overview
CREATE TABLE warnings ( -- What was wrong or doubtful when the trace was read.
  text TEXT -- The message.
);

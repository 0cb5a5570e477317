#!/bin/sh
# The classes that are recorded only by name, their tracers, and what a kernel or back end cannot do.
# shellcheck source=tests/record/lib.sh
. "${top_srcdir:?}/tests/record/lib.sh"

plan() {
	record 0 --dry-run "$@"
	expect_stdout
}

# An event that only helps a class does not make the class present.
echo sched:sched_process_exec >>tracefs/available_events
refuses 1 'no tracepoints for the class syscall, such as raw_syscalls:sys_enter' --dry-run -k syscall
refuses 1 "load KVM's module" --dry-run -k kvm
refuses 1 'no tracer timerlat for the class timerlat: use one built with CONFIG_TIMERLAT_TRACER' \
	--dry-run -k timerlat
plan -k 'marker,timerlat?,lock?' <<'END'
back end: ftrace
ftrace:print
END

printf '%s\n' raw_syscalls:sys_enter raw_syscalls:sys_exit syscalls:sys_enter_read power:cpu_idle osnoise:irq_noise \
	sched:sched_pi_setprio cgroup:cgroup_attach_task >>tracefs/available_events
echo 'timerlat osnoise function_graph function nop' >tracefs/available_tracers
record 0 --dry-run
for event in sched:sched_pi_setprio cgroup:cgroup_attach_task block:block_rq_issue; do expect_in stdout $event; done
for word in syscalls cpu_idle noise tracer; do expect_not_in stdout $word; done

plan -k syscall,cstate --backend perf <<'END'
back end: perf
raw_syscalls:sys_enter
raw_syscalls:sys_exit
sched:sched_process_exec
power:cpu_idle
END
for classes in osnoise,timerlat timerlat,osnoise; do
	plan -k $classes <<-'END'
		back end: ftrace
		osnoise:irq_noise
		tracer: timerlat
	END
done
plan -k none --function 'vfs_read, ext4_*,' --function '*:mod:xfs' <<'END'
back end: ftrace
tracer: function_graph
  vfs_read
  ext4_*
  *:mod:xfs
END

refuses 2 "needs the functions to follow, as in --function" --dry-run -k function
refuses 2 'names no function' --dry-run --function ,
for glob in schedule:traceoff '!vfs_read' 12; do
	refuses 2 "'$glob' is not a name" --dry-run --function $glob
done
refuses 2 'the classes timerlat and function need a tracer each' --dry-run -k timerlat --function vfs_read
refuses 2 'the class osnoise needs the ftrace back end: leave out --backend perf' --dry-run -k osnoise --backend perf
refuses 2 'the class osnoise needs the ftrace back end: leave out cpu-clock' --dry-run -k osnoise -e cpu-clock
refuses 2 '-b cannot sum functions' --dry-run -b --function vfs_read
refuses 2 '--command-only needs a command' --dry-run --command-only
refuses 2 'leave out --command-only' --dry-run --command-only -b -- true

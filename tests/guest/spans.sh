# shellcheck shell=sh
# Both back ends record syscalls, block requests, locks, reclaim, idle states and KVM exits. The
# figures are those that the workload fixes, and those of perf trace, perf lock and perf kvm.
# targets: x86-*
# modules: kvm_amd
# programs: tiny_vm

cgroup=/sys/fs/cgroup/small

in_guest() {
	cat >calls <<-END
		dd if=/dev/zero of=/dev/null bs=1 count=25
		cat /nowhere
		dd if=/dev/$(slow_disk) of=/dev/null bs=4k count=10 iflag=direct
		../files/tiny_vm
	END
	# Appends hold the file's lock while they wait for the disk, and a full cgroup must reclaim.
	cat >stalls <<-END
		for _ in 1 2 3; do dd if=/dev/zero of=shared bs=4k count=10 oflag=direct,append conv=notrunc & done
		wait
		echo \$\$ >$cgroup/cgroup.procs
		dd if=/dev/$(slow_disk) of=/dev/null bs=1M count=16
	END
	slow_disk >disk
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $cgroup
	echo 8M >$cgroup/memory.max
	for backend in ftrace perf; do
		record 0 --backend $backend -k all,syscall,kvm,cstate -o $backend.calls -- sh calls
		record 0 --backend $backend -k all,lock -g -o $backend.stalls -- sh stalls
	done
	trace-cmd report ftrace.calls | grep -c 'cpu_idle: *state=4294967295' >ftrace.wakes
	perf script -i perf.calls | grep -c 'cpu_idle: *state=4294967295' >perf.wakes
	perf trace -s -i perf.calls >trace.text 2>&1 || fail "perf trace: $(cat trace.text)"
	perf lock contention -t -i perf.stalls >lock.text 2>&1 || fail "perf lock: $(cat lock.text)"
	perf kvm -i perf.calls stat report >kvm.text 2>&1 || fail "perf kvm: $(cat kvm.text)"
}

undo() {
	rmdir $cgroup
}

# expect_rows STATEMENT FILE [ROUNDING]: the rows are the lines on stdin, in any order, and there are
# some. The last column may be off by ROUNDING.
expect_rows() {
	sort >expected
	[ -s expected ] || fail "perf has no rows to compare with: $1"
	sql_value "$1" "$2" | sort | paste -d, expected - >pairs
	awk -F, -v rounding="${3:-0}" '{
		half = NF / 2
		for (i = 1; i < half; i++) if ($i != $(half + i)) exit 1
		if (NF % 2 || $1 == "" || $NF == "" || $half - $NF > rounding || $NF - $half > rounding) exit 1
	}' pairs || fail "$2: $1: wanted and got: $(cat pairs)"
}

# perf also counts the exit that a new task starts with, so the calls that make tasks are left out.
compare_with_perf() {
	awk '/ events, / { is_ours = $1 ~ /^(dd|cat|tiny_vm)$/; tid = $2; gsub(/[(),]/, "", tid) }
		is_ours && $NF ~ /%$/ && $1 ~ /^(read|write|openat|close|ioctl)$/ { print tid "," $1 "," $2 "," $3 "," $7 }' trace.text |
		expect_rows "SELECT tid, name, count(*), sum(result < 0), max(runtime_ns) / 1e6 FROM spans
			WHERE class = 'syscall' AND name IN ('read', 'write', 'openat', 'close', 'ioctl')
			AND tid IN (SELECT tid FROM tasks WHERE comm IN ('dd', 'cat', 'tiny_vm')) GROUP BY 1, 2" perf.calls 0.0006
	# perf rounds the longest wait to two decimals of ns, us, ms or s. We take the same unit.
	awk '$NF == "dd" { print $(NF - 1) "," $1 "," $4 }' lock.text |
		expect_rows "SELECT tid, count(*), max(runtime_ns) / CASE WHEN max(runtime_ns) >= 1e9 THEN 1e9
			WHEN max(runtime_ns) >= 1e6 THEN 1e6 WHEN max(runtime_ns) >= 1e3 THEN 1e3 ELSE 1 END AS longest
			FROM spans WHERE class = 'lock' AND tid IN (SELECT tid FROM tasks WHERE comm = 'dd') GROUP BY 1" perf.stalls 0.006
	awk '$1 ~ /^(cpuid|io|hlt)$/ { sub(/us/, "", $6); print $1 "," $2 "," $6 }' kvm.text |
		expect_rows "SELECT name, count(runtime_ns), max(runtime_ns) / 1e3 FROM spans
			WHERE class = 'kvm' AND name IN ('cpuid', 'io', 'hlt') GROUP BY 1" perf.calls 0.006
}

count() {
	sql_value "SELECT count(*) FROM spans WHERE $1" "$2"
}

on_host() {
	of_dd="tid IN (SELECT tid FROM tasks WHERE comm = 'dd')"
	for backend in ftrace perf; do
		file=$backend.calls
		expect_value 25 "SELECT count(*) FROM spans WHERE class = 'syscall' AND name = 'read' AND result = 1 AND $of_dd" $file
		expect_value 10,1 "SELECT count(*), min(runtime_ns) >= 20e6 FROM spans
			WHERE class = 'block' AND name LIKE 'read%' AND $of_dd" $file
		run_ok report -k block $file
		expect_in stdout "$(cat disk)"
		printf 'cpuid,200\nhlt,99\nio,100\n' | expect_rows "SELECT name, count(runtime_ns) FROM spans
			WHERE class = 'kvm' AND name IN ('cpuid', 'io', 'hlt') GROUP BY 1" $file
		# Each CPU may have been idle already when the recording began.
		wakes=$(cat $backend.wakes)
		expect_between "$file: wakes" "$wakes" 10
		expect_between "$file: idle spans" "$(count "class = 'cstate' AND runtime_ns >= 0" $file)" $((wakes - 2)) "$wakes"

		file=$backend.stalls
		expect_between "$file: waits for the file" "$(count "class = 'lock' AND name LIKE 'rwsem%' AND $of_dd" $file)" 1
		expect_between "$file: reclaims" "$(count "class = 'reclaim' AND name = 'cgroup' AND $of_dd" $file)" 1
	done
	compare_with_perf
}

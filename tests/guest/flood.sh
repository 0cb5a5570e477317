# shellcheck shell=sh
# Under a flood of events the recorder often comes to wait just as a deadline passes, and must go on.
# targets: x86-*

in_guest() {
	in_background dd if=/dev/zero of=/dev/null bs=1
	# It happens when emptying the buffer takes as long as the rest after it, which depends on the
	# host's speed. Call chains make the recorder's own readings of the clock slow.
	for size in 128K 256K 512K; do
		record 0 --backend perf -k none -e 'raw_syscalls:*' -g -m $size -d 3 -o /dev/null
		expect_in stderr ' events, '
	done
}

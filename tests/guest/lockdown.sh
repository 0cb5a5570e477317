# shellcheck shell=sh
# Lockdown stops root too. The message says so, and both of its cures work.
# targets: x86-*
# needs: last

in_guest() {
	mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	for backend in ftrace perf; do record 0 --backend $backend -k softirq -- true; done

	echo confidentiality >/sys/kernel/security/lockdown
	record 1 -k softirq -- true
	expect_in stderr 'lockdown forbids tracing, even to root: boot with lockdown=integrity'
	umount /sys/kernel/security
	record 1 --backend perf -k softirq -- true
	expect_in stderr 'lockdown forbids tracing'
	# shellcheck disable=SC2046  # the words of a command
	record 0 $(sed 's/.*as with //' stderr) -d 0.2
}

on_host() {
	run_ok events --csv perf.data
	expect_between samples "$(csv_sum count ^cpu-clock,)" 1
}

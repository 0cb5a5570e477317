# shellcheck shell=sh
# The maps of -b are sized for the CPUs that are online, however many are possible.
# targets: x86-*

in_guest() {
	need_bpf
	mkdir -p sys/devices/system/cpu
	cp /sys/devices/system/cpu/online sys/devices/system/cpu/
	echo 0-254 >sys/devices/system/cpu/possible
	start_recorder --sysfs sys -b -k irq,workqueue,sched,hrtimer
	grep -l map_type /proc/"${recorder:?}"/fdinfo/* | xargs grep -h memlock >maps
	stop_recorder
	expect_in stderr 'sums of'
}

on_host() {
	expect_between "MiB in maps" "$(awk '{ bytes += $2 } END { print int(bytes / 1048576) }' maps)" 8 32
}

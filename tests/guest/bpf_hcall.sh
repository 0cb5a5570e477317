# shellcheck shell=sh
# hcall -b counts a partition's real hypervisor calls, on a kernel with no BTF.
# needs: analyzer
# targets: ppc64le

# Wakeups from one CPU to the other, which take H_IPI.
bounce() {
	while :; do taskset -c 0 yes | taskset -c 1 head -c 1000000 >/dev/null; done
}

in_guest() {
	need_bpf
	[ ! -e /sys/kernel/btf/vmlinux ] || echo "this kernel has BTF after all"
	bounce &
	load=$!
	kwork-analyze hcall -b -L -d 2 >latency.out 2>stderr || fail "-L"
	[ "$(grep -c 'no BPF' stderr)" = 0 ] || fail "no BPF"
	kwork-analyze hcall -b -P -d 2 >process.out 2>stderr || fail "-P"
	kwork-analyze hcall -b --hcall H_IPI -i 1 -d 3 >interval.out 2>stderr || fail "-i"
	kwork-analyze hcall --live --hcall H_IPI -i 1 -d 3 >ftrace.out 2>stderr || fail "--live"
	kill $load
}

on_host() {
	grep -Eq '^H_EOI +[0-9]+( +[0-9]+\.[0-9]{3}){3}$' latency.out || fail "$(cat latency.out)"
	grep -Eq '^[0-9]+ +(yes|head) +[0-9]+$' process.out || fail "$(cat process.out)"
	for file in interval.out ftrace.out; do
		[ "$(sed 's/[0-9][0-9]*/N/g; s/  */ /g' $file | tr '\n' '|')" = \
			"$(printf '[N:N:N]|PPC HCALL COUNT|H_IPI N||%.0s' 1 2 3)" ] || fail "$(cat $file)"
	done
}

#!/bin/sh
# script works out a tracepoint's print format by C's rules, or else lists the fields.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

plain='n=-2 u=3 big=18446744073709551615 p=0xffffffff81000008 s=hi words={0x1,0x102} ip=0a000001'

# prints FORMAT TEXT [OPTION]...: an event whose print format is FORMAT is shown as TEXT.
prints() {
	sed 's/^ /\t/; s/; /;\t/g' >probe.format <<'END'
name: probe
ID: 900
format:
 field:unsigned short common_type; offset:0; size:2; signed:0;
 field:int common_pid; offset:4; size:4; signed:1;

 field:int n; offset:8; size:4; signed:1;
 field:unsigned int u; offset:12; size:4; signed:0;
 field:u64 big; offset:16; size:8; signed:0;
 field:void * p; offset:24; size:8; signed:0;
 field:__data_loc char[] s; offset:32; size:4; signed:1;
 field:u16 words[2]; offset:36; size:4; signed:0;
 field:__u8 ip[4]; offset:40; size:4; signed:0;

END
	printf 'print fmt: %s\n' "$1" >>probe.format
	wanted=$2
	shift 2
	make_trace probe.dat "$@" <<'END'
format test probe.format
symbol 0xffffffff81000000 tick
printk 0xffffffff81000008 "Rescheduling"
1 cpu=0 probe n=-2 u=3 big=-1 p=0xffffffff81000008 s=hi words=1,258 ip=10,0,0,1
END
	run_ok script -F trace probe.dat
	printf '%s\n' "$wanted" | expect_stdout
}

prints '"%d %u %hhx %llu %03d|%-3u|%+d %#lx 100%%", REC->n, REC->n, REC->n, REC->big, REC->u, REC->u, REC->u, REC->u' \
	'-2 4294967294 fe 18446744073709551615 003|3  |+3 0x3 100%'
prints '"%d %d %d %d %d", 100 * (REC->u + 1), 10 - REC->u - 2, 1 << 2 + 1 | 1, -REC->n % 2 ? 1 : !0 + ~0, REC->n >> 1' \
	'400 5 9 0 -1'
prints '"%d %d %d %lld %d %d", REC->n < 0, REC->n < REC->u, REC->big > 0, (s64)REC->n / 2, (u8)REC->n, REC->u == 3 && (0 || sizeof(u64) >= 8)' \
	'1 0 1 -1 254 1'
prints "\"[%4s][%-4s][%.1s][%*s]\" \"%c\", __get_str(s), __get_str(s), __get_str(s), REC->u, \"\\\"\", REC->u ? 'y' : 'n'" \
	'[  hi][hi  ][h][  "]y'
prints '"%p %ps %pS %s %pI4 %*phD", REC->p, REC->p, (void *)REC->p, REC->p, REC->ip, REC->u, REC->ip' \
	'0xffffffff81000008 tick tick+0x8 Rescheduling 10.0.0.1 0a-00-00'
prints '"%s %s %s", __print_symbolic(REC->u, { SOME_ENUM, "no" }, { NET_RX_SOFTIRQ, "NET_RX" }), __print_symbolic(REC->u, { 1, "one" }), __print_flags(REC->u | 24, "|", { (1UL << 0), "A" }, { (( gfp_t)0x8u), "B" }, { 6, "C" })' \
	'NET_RX 0x3 A|B|0x12'
prints '"%d %d %d %ph", HRTIMER_MODE_ABS, HRTIMER_MODE_REL_SOFT, HRTIMER_MODE_ABS_PINNED_HARD, REC->ip' '0 5 10 0a'
prints '"%d", REC->u & (4 | 8 | 16)' 0
prints '"%s %s %pM", __print_hex_str(REC->ip, 2), REC->u, __get_dynamic_array(s)' "$plain"
prints '"%s %s %*phC %*phN", __print_hex_str(REC->ip, 2), REC->u, 2, REC->ip, 2, REC->ip' '0a00 0x3 0a:00 0a00'
prints '"%s", __get_bitmask(ip)' 0100000a --32
prints '"%d %d %d %u", REC->u ^ 1, REC->u <= 3, 0 && REC->gone, REC->u % 2u' '2 1 0 1'
for order in --32 --big-endian; do
	prints '"%d %s %s", REC->words[1], __print_array(REC->words, 9, 2), __print_hex(REC->ip, 2)' \
		'258 {0x1,0x102} 0a 00' "$order"
done

# What cannot be worked out loses nothing.
nested=$(awk 'BEGIN { for (i = 0; i < 5000; i++) printf "(-" }')
chained=$(awk 'BEGIN { for (i = 0; i < 2000; i++) printf "+REC->u" }')
for format in '"%d", 1 / (REC->u - 3)' '"%d", REC->words[2]' '"%d", REC->gone' '"%d %d", REC->n' \
	'"%s", jiffies_to_text(REC->u)' '"%n", REC->p' '"%s"' '"%ph", REC->p' \
	'"%s", __print_symbolic(REC->gone)' '"%s", __print_flags(REC->u)' '"%s", __print_hex(REC->u, 1)' \
	'"%s", REC->gone ? "a" : "b"' '"%*d", REC->gone, 1' '"%s", __print_array(REC->words, 1, 3)' \
	 '"%d", (REC->n' '"cut' '""' \
	"\"%d\", ${nested}1" "\"%d\", 1$chained"; do
	prints "$format" "$plain"
done

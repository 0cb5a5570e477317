#!/bin/sh
# --list on a hybrid machine with uncore and power PMUs.
# shellcheck source=tests/record/lib.sh
. "${top_srcdir:?}/tests/record/lib.sh"
make_hybrid

record 0 --list pmu
expect_stdout <<'END'
  cpu-cycles OR cpu_atom/cpu-cycles/                 [Kernel PMU event]
  instructions OR cpu_atom/instructions/             [Kernel PMU event]
  cpu-cycles OR cpu_core/cpu-cycles/                 [Kernel PMU event]
  instructions OR cpu_core/instructions/             [Kernel PMU event]
  mem-loads OR cpu_core/mem-loads/                   [Kernel PMU event]
  hv_24x7/busy/                                      [Kernel PMU event]
  msr/tsc/                                           [Kernel PMU event]
  power/energy-pkg/                                  [Kernel PMU event]
  uncore_imc_0/cas_count_read/                       [Kernel PMU event]
  uncore_imc_1/cas_count_read/                       [Kernel PMU event]
END
record 0 --list hw
expect_stdout <<'END'
  cpu-cycles OR cycles                               [Hardware event]
  instructions                                       [Hardware event]
END
record 0 --list SWITCH -q
expect_stdout <<'END'
  context-switches OR cs                             [Software event]
  sched:sched_switch                                 [Tracepoint event]
END
record 0 --list 'softirq_e*'
expect_stdout <<'END'
  irq:softirq_entry                                  [Tracepoint event]
  irq:softirq_exit                                   [Tracepoint event]
END
record 0 --list nothing
expect_in stderr "no event matches 'nothing'"

# Whatever is listed can be given to -e.
record 0 --list
awk '!/hv_24x7/ { print $1; if ($2 == "OR") print $3 }' stdout >names
[ "$(wc -l <names)" -gt 40 ] || fail "too few events: $(cat names)"
record 0 --dry-run -e "$(paste -sd, names)"

# Without tracefs, the rest is still worth listing.
rm tracefs/available_events
record 0 --list
expect_in stdout msr/tsc/
expect_in stderr 'tracepoints are left out'
refuses 1 'mount -t tracefs' --list tracepoint

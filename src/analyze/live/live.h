/* With -b or --live, a report is run on what kwork-record streams from the running system. */
#pragma once

#include "analyze/time/intervals.h"

extern const struct option_spec bpf_option, live_option, live_duration_option;

#define LIVE_OPTIONS &bpf_option, &live_option, &live_duration_option, &interval_option

bool wants_live(const struct invocation *call);
int run_live(struct invocation *call, struct error *err);
/* A command's `run`. It calls run_live() or run_intervals() if asked to, and else run_report(). */
int run_report_or_live(struct invocation *call, struct error *err);

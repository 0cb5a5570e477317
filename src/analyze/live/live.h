/* With -b or --live, a report is run on what kwork-record streams from the running system. */
#pragma once

#include "analyze/options/invocation.h"

extern const struct option_spec bpf_option, live_option, live_duration_option, live_interval_option;

#define LIVE_OPTIONS &bpf_option, &live_option, &live_duration_option, &live_interval_option

bool wants_live(const struct invocation *call);
int run_live(struct invocation *call, struct error *err);
/* A command's `run`. It calls run_live() if that is asked for, and else run_report(). */
int run_report_or_live(struct invocation *call, struct error *err);

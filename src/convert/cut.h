/* One reading of a trace, which tells the events that a conversion keeps from the rest. */
#pragma once

#include "convert/convert.h"

struct cut {
	const struct convert_options *options;
	struct trace *trace;
	unsigned reading; /* 0 or 1, for the progress bar */
	uint64_t events_read;
	ARRAY(int8_t) verdicts; /* by type index: 1 keep, -1 drop, 0 not yet known */
	struct event event;
	bool has_stopped_early; /* The input has events after the window. */
	bool is_kept;
};

int cut_open(struct cut *cut, const struct input *input, const struct convert_options *options,
	     unsigned reading, struct error *err);
/* Gives 1 with the next event in @cut, and any gap clipped; 0 after the window; or -1. */
int cut_next(struct cut *cut, struct error *err);
void cut_close(struct cut *cut);

bool cut_is_whole(const struct convert_options *options);
bool cut_pattern_matches(const char *pattern, const struct event_type *type);
bool cut_keeps_type(const struct convert_options *options, const struct event_type *type);
/* Tells whether ftrace's stack events are copied. If not, each chain goes with its own event. */
bool cut_keeps_stack_events(const struct convert_options *options);

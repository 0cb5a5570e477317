/* One reading of a trace, which tells the events that a conversion keeps from the rest. */
#pragma once

#include "convert/convert.h"

struct cut {
	const struct convert_options *options;
	struct trace *trace;
	unsigned reading; /* 0 or 1, for the progress bar */
	uint64_t events_read;
	ARRAY(int8_t) verdicts; /* by type index: 1 keep, -1 drop, 0 not yet known */
};

int cut_open(struct cut *cut, const struct input *input, const struct convert_options *options,
	     unsigned reading, struct error *err);
/*
 * Gives 1 with the next event, kept or not; 0 once the window has passed; or -1. Gaps are clipped.
 */
int cut_next(struct cut *cut, struct event *event, bool *is_kept, struct error *err);
void cut_close(struct cut *cut);
/* Does the whole second reading. It stops if @take fails. */
int cut_walk(const struct input *input, const struct convert_options *options,
	     int (*take)(void *context, const struct event *event, bool is_kept, struct error *err),
	     void *context, struct error *err);

bool cut_is_whole(const struct convert_options *options);
bool cut_pattern_matches(const char *pattern, const struct event_type *type);
bool cut_keeps_type(const struct convert_options *options, const struct event_type *type);
/* Tells whether it is one of the events in which ftrace stores another event's call chain. */
bool is_stack_event(const struct event_type *type);
/* Tells whether those are copied. If not, the chains go with the events that own them. */
bool cut_keeps_stack_events(const struct convert_options *options);

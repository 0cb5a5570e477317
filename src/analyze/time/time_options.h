/* The options that take a time. They are parsed at once, and placed anew for each input. */
#pragma once

#include "analyze/options/options.h"
#include "formats/trace.h"

/* Does what `--time @text` does. Messages call the option by @name. */
int invocation_select_window(struct invocation *call, const char *name, const char *text,
			     struct error *err);
option_parser parse_window_option;
/* The parameter is the time on the trace's clock, once invocation_place_times() has run. */
option_parser parse_moment_option;

/* Appends these options as they were typed. */
void invocation_describe_times(const struct invocation *call, struct buffer *text);
/* Sets call->selection's window, :from_ns, :to_ns and each moment's parameter for @input. */
int invocation_place_times(struct invocation *call, const struct input *input,
			   const struct trace_options *options, struct error *err);

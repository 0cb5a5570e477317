/* For -D, this prints the events as they come from the reader, with each payload's bytes. */
#pragma once

#include "formats/trace.h"

int dump_trace(const struct input *input, const struct trace_options *options, struct error *err);

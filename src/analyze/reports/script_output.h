/* Writes the events of `script`, as perf script's lines or as rows. */
#pragma once

#include "output/rows.h"
#include "store/read/events/replay.h"

/* -F picks among these. */
enum script_field {
	SHOW_COMM = 1 << 0,
	SHOW_PID = 1 << 1,
	SHOW_TID = 1 << 2,
	SHOW_CPU = 1 << 3,
	SHOW_TIME = 1 << 4,
	SHOW_PERIOD = 1 << 5,
	SHOW_EVENT = 1 << 6,
	SHOW_TRACE = 1 << 7,
	SHOW_IP = 1 << 8,
	SHOW_SYM = 1 << 9,
	SHOW_SYMOFF = 1 << 10,
	SHOW_DSO = 1 << 11,
	SHOW_ALL = (1 << 12) - 1,
};

#define SCRIPT_COLUMNS 13

/* Set the first group and leave the rest zero. */
struct script_output {
	struct replay *replay;
	struct sink *sink;
	struct row_style style;
	unsigned fields;
	int64_t most_frames; /* A value of 0 hides call chains. */
	bool in_ns;
	size_t event_width;

	struct row_writer writer;
	const char *columns[SCRIPT_COLUMNS];
	struct buffer *trace; /* the fields of the event, or NULL */
	struct buffer stack, module;
	struct recent_head *heads;
};

void script_output_start(struct script_output *output);
int script_output_put(struct script_output *output, const struct replayed_event *event,
		      struct error *err);
/* Ends the output if @whole, and frees it. */
void script_output_finish(struct script_output *output, bool whole);

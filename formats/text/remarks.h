/* The lines of a text trace that are no events: headers, banners and reports of losses. */
#pragma once

#include "formats/text/read.h"

/* What they have said so far. Zeroed, nothing. */
struct remarks {
	const char *tool; /* that printed the trace, if a header shows it */
	bool is_graph;
	bool has_offsets; /* trace-cmd report --debug ends each event with its place in the file */
	uint64_t promised_events;
	/* If a remark comes before an event, trace-cmd names the instance on the remark's line
	 * alone. */
	struct substring next_instance;
};

/* 1 if @line is such a line, 0 if not, or -1. */
int remarks_take(struct remarks *remarks, struct text_file *text, const char *line,
		 struct error *err);

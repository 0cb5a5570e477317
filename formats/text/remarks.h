/* The lines of a text trace that are no events: headers, banners and reports of losses. */
#pragma once

#include "formats/text/read.h"

/* What they have said so far. Zeroed, nothing. */
struct remarks {
	const char *tool; /* that printed the trace, if a header shows it */
	bool is_graph;
	uint64_t promised_events;
};

/* 1 if @line is such a line, 0 if not, or -1. */
int remarks_take(struct remarks *remarks, struct text_file *text, const char *line,
		 struct error *err);

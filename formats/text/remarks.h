/* Remarks are the lines that are no events: headers, banners and reports of losses. */
#pragma once

#include "formats/text/read.h"

/* What the remarks have said so far. It starts zeroed. */
struct remarks {
	const char *tool; /* that printed the trace, if a header shows it */
	bool is_graph;
	bool has_offsets; /* trace-cmd report --debug ends each event with its place in the file */
	uint64_t promised_events;
	/* If a remark comes before an event, trace-cmd names the instance on the remark alone. */
	struct substring next_instance;
};

/* Gives false if @line is no remark. */
bool remarks_take(struct remarks *remarks, struct text_file *text, const char *line);

/* Parses the lines of the function_graph tracer, all of whose columns are optional. */
#pragma once

#include "formats/text/head.h"

enum graph_step {
	GRAPH_ENTRY,
	GRAPH_EXIT,
	GRAPH_COMMENT, /* `text` is another event, or a message */
	GRAPH_SWITCH,  /* the head names the task that runs next */
	GRAPH_DECORATION,
};

/* Its substrings are empty where the line does not say. */
struct graph_line {
	enum graph_step step;
	struct substring text; /* the function */
	struct substring arguments, retval;
	struct substring duration; /* in microseconds */
	bool is_leaf;		   /* the entry stands for its exit too */
};

/* Sets the members of @head that the line has columns for. */
bool graph_parse(const char *line, struct line_head *head, struct graph_line *out);

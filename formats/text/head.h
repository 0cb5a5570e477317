/* A line's head is the columns before its event: the task, the CPU, the flags and the time. */
#pragma once

#include "formats/text/substring.h"

enum line_style {
	STYLE_FTRACE,
	STYLE_PERF,
	STYLE_GRAPH
};

struct line_head {
	enum line_style style;
	struct substring instance, comm; /* empty if absent */
	int32_t tid, pid, cpu;		 /* -1 if absent */
	int flags;			 /* as in common_flags, or -1 */
	int64_t time;			 /* NO_VALUE if absent */
	bool time_is_ticks;
	const char *body;
};

#define LINE_HEAD_EMPTY                                                                            \
	((struct line_head){ .tid = -1, .pid = -1, .cpu = -1, .flags = -1, .time = NO_VALUE })

/* Parses a line of tracefs, trace-cmd report or perf script that has a time. */
bool head_parse(const char *line, struct line_head *head);
/* Parses perf script's COMM TID [CPU] [PERIOD] EVENT:. Much other text has that shape too. */
bool head_parse_untimed(const char *line, struct line_head *head);
/*
 * For a line that is not understood, gives the name that perf script -F has for the column whose
 * absence explains it. Gives NULL if the line does not look like one of perf script's.
 */
const char *head_missing_column(const char *line);
/* Parses ftrace's COMM-TID. */
bool head_parse_task(struct substring text, struct line_head *head);
/* Gives the flags in a column such as d.h1., or -1 if @text is no such column. */
int head_parse_flags(struct substring text);

/*
 * Moments and windows as people type them. Most forms mean nothing without a trace, so they are
 * parsed once, and then placed on the clock of each input. For a trace that runs from second 20 to
 * second 30, and began at noon UTC:
 *
 *   typed                  from    to
 *   20.5,21                20.5    21
 *   +1.5,+150ms            21.5    21.65    A + counts from the start on the left, and is a length
 *   10%/2                  21      22       on the right. A share ends 1 ns early, as in perf.
 *   12:00:03Z,             23      open
 */
#pragma once

#include "base/containers/arena.h"
#include "base/date.h"
#include "base/selection.h"
#include "store/read/extent.h"

enum moment_kind {
	MOMENT_OPEN,	    /* an empty side of a window */
	MOMENT_CLOCK,	    /* `ns` on the trace's clock */
	MOMENT_AFTER,	    /* `ns` after the start */
	MOMENT_SHARE,	    /* `percent` of the way through the trace */
	MOMENT_SHARE_AFTER, /* `percent` of the trace's length after the start */
	MOMENT_EPOCH,	    /* `ns` since 1970 */
	MOMENT_DATE,
};

struct moment {
	enum moment_kind kind;
	int64_t ns;
	double percent;
	struct date date;
};

/* Zeroed, it is the whole trace. */
struct window {
	struct moment from, to;
};

/* These say what is wrong, and leave it to the caller to name the option and its text. */
int moment_parse(struct moment *moment, const char *text, struct error *err);
int window_parse(struct window *window, const char *text, struct error *err);

/* What must be known of an input to place a moment. Each includes those before it. */
enum extent_need {
	NEEDS_NO_EXTENT,
	NEEDS_START,
	NEEDS_END,
};

enum extent_need moment_need(const struct moment *moment);

/* Gives the time on the trace's clock, which is negative if the moment lies before that began. */
int moment_place(const struct moment *moment, const struct extent *extent, int64_t *ns,
		 struct error *err);
/* Sets `from` and `to` of @selection. */
int window_place(const struct window *window, const struct extent *extent,
		 struct selection *selection, struct error *err);

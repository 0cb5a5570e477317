#include "analyze/time/moment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOMENT_FORMS                                                                               \
	"seconds on the trace's clock with up to nine decimals (8.25), a time after its start "    \
	"(+150ms), a share of it (10%%), or a date (2024-03-28T00:45:30.335Z)"
/* Percentages are typed with a few decimals, so two that differ by less than this are the same. */
#define PERCENT_TOLERANCE 1e-10

/* Logs and traces put these around a time, as in `[  20.25]` and `20.25:`. */
#define BEFORE_TIME " \t\r\n[\"'"
#define AFTER_TIME " \t\r\n]\"':"

/* Gives a copy of the first @size characters, without what stands around the time. */
static char *trimmed(struct arena *arena, const char *text, size_t size)
{
	for (; size && strchr(BEFORE_TIME, *text); size--)
		text++;
	while (size && strchr(AFTER_TIME, text[size - 1]))
		size--;
	return arena_copy(arena, text, size);
}

/* Moves *@text past a number, its % and any spaces around them. */
static bool take_percent(const char **text, double *percent)
{
	const char *digits = *text + strspn(*text, " ");
	size_t size = strspn(digits, "0123456789.");
	const char *sign = digits + size + strspn(digits + size, " ");
	char *end;
	double number = strtod(digits, &end);

	if (!size || end != digits + size || *sign != '%')
		return false;
	*percent = number;
	*text = sign + 1 + strspn(sign + 1, " ");
	return true;
}

static bool read_moment(struct moment *moment, const char *text)
{
	bool is_after = *text == '+', is_epoch = *text == '@';
	const char *number = text + (is_after || is_epoch);

	number += strspn(number, " ");
	*moment = (struct moment){ .kind = MOMENT_OPEN };
	if (parse_seconds_or_duration(number, &moment->ns))
		moment->kind = is_after ? MOMENT_AFTER : is_epoch ? MOMENT_EPOCH : MOMENT_CLOCK;
	else if (!is_epoch && take_percent(&number, &moment->percent) && !*number)
		moment->kind = is_after ? MOMENT_SHARE_AFTER : MOMENT_SHARE;
	else if (date_parse(text, &moment->date))
		moment->kind = MOMENT_DATE;
	return moment->kind != MOMENT_OPEN || !*text;
}

static int check_share(const struct moment *moment, struct error *err)
{
	if (moment->percent > 100 + PERCENT_TOLERANCE)
		return error_set(err, "that reaches past 100%% of the trace");
	return 0;
}

/* Gives -1, with advice on the form that @text seems to be meant as. */
static int refuse(const char *text, const char *forms, struct error *err)
{
	const size_t too_many_digits = 11;

	if (strchr(text, ':'))
		return error_set(
			err, "a date is written as in 2024-03-28T00:45:30.335, Mar 28 00:45:30 or "
			     "00:45:30.335, and its zone as Z, UTC, an offset such as "
			     "+01:00 or the local zone's name, not by another name");
	if (strspn(text + strspn(text, " ,+@"), "0123456789") >= too_many_digits)
		return error_set(err,
				 "that is too large for seconds. Add its unit, as in 8250000000ns; "
				 "a time since 1970 also has an @, as in @1711586730335ms");
	if (strchr(text, '%'))
		return error_set(err, "a share of the trace is written as in 10%%/2, which is its "
				      "second tenth, or 0%%-10%%");
	return error_set(err, "%s" MOMENT_FORMS ". The units are " DURATION_UNITS, forms);
}

int moment_parse(struct moment *moment, const char *text, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };

	if (!read_moment(moment, trimmed(&arena, text, strlen(text))) ||
	    moment->kind == MOMENT_OPEN)
		return refuse(text, "a time is ", err);
	return check_share(moment, err);
}

/* Moves *@text past one of perf's slices: 10%/2 or 0%-10%. */
static bool take_slice(const char **text, double *from, double *to)
{
	char *end;

	if (!take_percent(text, from))
		return false;
	if (**text == '-') {
		(*text)++;
		return take_percent(text, to);
	}
	if (**text != '/')
		return false;

	long place = strtol(*text + 1, &end, 10);

	*text = end + strspn(end, " ");
	*to = *from * (double)place;
	*from *= (double)place - 1;
	return *to > 0;
}

/* Gives 1 if @text is a list of slices, 0 if it is not, or -1 if they are not one window. */
static int read_slices(struct window *window, const char *text, struct error *err)
{
	double from, to;

	*window = (struct window){ .from.kind = MOMENT_SHARE, .to.kind = MOMENT_SHARE };
	if (!take_slice(&text, &window->from.percent, &window->to.percent))
		return 0;
	while (*text == ',') {
		text++;
		if (!take_slice(&text, &from, &to))
			return 0;
		if (fabs(from - window->to.percent) > PERCENT_TOLERANCE)
			return error_set(err, "those slices do not adjoin, and a command has only "
					      "one window; run it once for each");
		window->to.percent = to;
	}
	return !*text;
}

static bool has_two_dates(const struct window *window)
{
	return window->from.kind == MOMENT_DATE && window->to.kind == MOMENT_DATE;
}

/* People write a zone once, as in 12:00:03,12:00:04Z, and mean it for both sides. */
static void lend_zone(const struct date *lender, struct date *date)
{
	if (date->has_zone || date->local_name)
		return;
	date->has_zone = lender->has_zone;
	date->zone_seconds = lender->zone_seconds;
}

/*
 * A comma also stands before the fraction of a date, as in 00:45:30,335,+1s. So each comma is
 * tried as the divider, and none is if the whole text is one moment. ISO 8601 divides two dates
 * with a slash, which may stand inside them too.
 */
static bool read_sides(struct window *window, const char *text)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const int most_dividers = 5;
	const char *divider = strpbrk(text, ",/");

	*window = (struct window){ 0 };
	if (read_moment(&window->from, trimmed(&arena, text, strlen(text)))) {
		/* In perf, 10% alone is the first tenth. */
		if (window->from.kind == MOMENT_SHARE)
			*window = (struct window){ .from.kind = MOMENT_SHARE, .to = window->from };
		return true;
	}
	for (int i = 0; divider && i < most_dividers; i++, divider = strpbrk(divider + 1, ",/"))
		if (read_moment(&window->from, trimmed(&arena, text, (size_t)(divider - text))) &&
		    read_moment(&window->to, trimmed(&arena, divider + 1, strlen(divider + 1))) &&
		    (*divider == ',' || has_two_dates(window)))
			return true;
	return false;
}

int window_parse(struct window *window, const char *text, struct error *err)
{
	int has_slices = read_slices(window, text, err);

	if (has_slices < 0)
		return -1;
	if (!has_slices && !read_sides(window, text))
		return refuse(text,
			      "there is one window, START,END or START,+LENGTH, and either side "
			      "may be left out. Each is ",
			      err);
	if (has_two_dates(window)) {
		lend_zone(&window->from.date, &window->to.date);
		lend_zone(&window->to.date, &window->from.date);
	}
	/* In perf, an end of 0 is no end. */
	if (window->to.kind == MOMENT_CLOCK && !window->to.ns)
		window->to.kind = MOMENT_OPEN;
	return check_share(&window->from, err) < 0 ? -1 : check_share(&window->to, err);
}

enum extent_need moment_need(const struct moment *moment)
{
	switch (moment->kind) {
	case MOMENT_OPEN:
	case MOMENT_CLOCK:
		return NEEDS_NO_EXTENT;
	case MOMENT_SHARE:
	case MOMENT_SHARE_AFTER:
		return NEEDS_END;
	default:
		return moment->kind == MOMENT_DATE && !moment->date.has_day ? NEEDS_END
									    : NEEDS_START;
	}
}

static int place_wall_time(const struct moment *moment, const struct extent *extent, int64_t *ns,
			   struct error *err)
{
	int64_t wall_ns = moment->ns, near_ns = extent->first_ns;

	if (extent->is_old_import)
		return error_set(err,
				 "the version that imported this kept no wall-clock reference; "
				 "import the trace again");
	if (extent->wall_offset_ns == NO_VALUE)
		return error_set(err, "the trace has no wall-clock reference, so its date is "
				      "unknown. kwork-record stores one, as do perf record -k mono "
				      "and trace-cmd record --date. Give the trace's seconds, or a "
				      "time after its start such as +150ms");
	if (moment_need(moment) == NEEDS_END) {
		if (extent->last_ns - extent->first_ns >= NS_PER_DAY)
			return error_set(err, "the trace lasts over a day, so give the date too");
		near_ns = extent->first_ns / 2 + extent->last_ns / 2;
	}
	if (moment->kind == MOMENT_DATE &&
	    date_to_ns(&moment->date, near_ns + extent->wall_offset_ns, &wall_ns, err) < 0)
		return -1;
	*ns = MIN(wall_ns - extent->wall_offset_ns, LIMIT_TIME);
	return 0;
}

/* A + counts from @origin_ns. */
static int place_from(const struct moment *moment, const struct extent *extent, int64_t origin_ns,
		      int64_t *ns, struct error *err)
{
	enum extent_need need = moment_need(moment);
	int64_t offset_ns = moment->ns;

	*ns = moment->ns;
	if (need == NEEDS_NO_EXTENT)
		return 0;
	if (extent->first_ns == NO_VALUE || (need == NEEDS_END && extent->last_ns == NO_VALUE))
		return error_set(err, "the trace has no events, and so no start or end");
	if (moment->kind == MOMENT_DATE || moment->kind == MOMENT_EPOCH)
		return place_wall_time(moment, extent, ns, err);
	if (need == NEEDS_END) {
		int64_t length_ns = extent->last_ns - extent->first_ns;

		offset_ns = MIN(llround(moment->percent / 100 * (double)length_ns), length_ns);
	}
	*ns = MIN((moment->kind == MOMENT_SHARE ? extent->first_ns : origin_ns) + offset_ns,
		  LIMIT_TIME);
	return 0;
}

int moment_place(const struct moment *moment, const struct extent *extent, int64_t *ns,
		 struct error *err)
{
	return place_from(moment, extent, extent->first_ns, ns, err);
}

int window_place(const struct window *window, const struct extent *extent,
		 struct selection *selection, struct error *err)
{
	int64_t from, to = INT64_MAX;

	if (moment_place(&window->from, extent, &from, err) < 0)
		return -1;

	int64_t origin_ns = window->from.kind == MOMENT_OPEN ? extent->first_ns : from;

	if (window->to.kind != MOMENT_OPEN &&
	    place_from(&window->to, extent, origin_ns, &to, err) < 0)
		return -1;
	if (to < from && window->from.kind != MOMENT_OPEN)
		return error_usage(err, "the window ends before it starts%s",
				   window->to.kind == MOMENT_CLOCK ? "; a length has a + before it"
								   : "");
	/* As in perf, slices that adjoin share no nanosecond. */
	if (window->to.kind == MOMENT_SHARE && to > from && to < extent->last_ns)
		to--;
	selection->from = MAX(from, 0);
	selection->to = to;
	return 0;
}

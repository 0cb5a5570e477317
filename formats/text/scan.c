/*
 * Decides what each line is, and accounts for those that are nothing known.
 *
 * A line is tried as an event, a frame of the open event, a remark and a line of function_graph.
 * One that is none of these is loose: what it is depends on what follows. If an event follows and
 * the event before has a message, the loose lines are the rest of that message. Otherwise they are
 * strays, which a warning counts. Under --strict, a stray between two events is an error.
 *
 *   $ cat trace                              loose, and then a stray before the trace
 *   a-7 [000] 1.0: tracing_mark_write: one   an event
 *   two                                      loose, and then the rest of the message
 *   a-7 [000] 1.1: softirq_exit: vec=3       an event
 *   garbage                                  loose, and then a stray inside the trace
 *   a-7 [000] 1.2: softirq_raise: vec=3      an event
 */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "formats/text/remarks.h"

/* This counts lines that were not understood, and keeps the first for the warning. */
struct strays {
	uint64_t count, first_number;
	char first[100];
};

struct scan {
	struct text_file *text;
	struct remarks remarks;
	const char *tool; /* as the lines themselves suggest */
	bool is_page;	  /* HTML, in which only the trace's own lines count */
	bool in_trace;
	bool is_cut;

	struct strays strays;
	/*
	 * These came since the last event. If another follows, they may be the rest of a message.
	 */
	struct strays loose;
	struct buffer loose_text;
	uint64_t inner_stray; /* the number of the first between two events, or 0 */
	/* This line is a sample with no time if a frame comes next. */
	struct buffer untimed;
	/* These count the lines that perf script printed without a needed column, and name it. */
	uint64_t lacking_count;
	const char *lacking_column;
};

static void add_stray(struct strays *strays, const struct line *line)
{
	if (strays->count++)
		return;
	strays->first_number = line->number;
	snprintf(strays->first, sizeof(strays->first), "%s", skip_blanks(line->text));
}

static void count_loose(struct scan *scan)
{
	uint64_t count = scan->strays.count + scan->loose.count;

	if (!scan->strays.count)
		scan->strays = scan->loose;
	scan->strays.count = count;
	scan->loose.count = scan->loose_text.size = 0;
}

/* An event's line has come, so the loose lines before it are inside the trace. */
static void settle_loose(struct scan *scan)
{
	if (!scan->loose.count)
		return;
	if (text_extend_message(scan->text, &scan->loose_text))
		scan->loose.count = 0;
	else if (scan->text->event_count && !scan->inner_stray)
		scan->inner_stray = scan->loose.first_number;
	count_loose(scan);
}

static void add_loose(struct scan *scan, const struct line *line)
{
	struct line_head unused;
	const char *column;

	if (scan->is_page && !scan->in_trace)
		return;
	add_stray(&scan->loose, line);
	if (scan->loose_text.size <= LIMIT_LINE_LENGTH)
		buffer_printf(&scan->loose_text, "\n%s", line->text);
	if (!scan->is_page && head_parse_untimed(line->text, &unused)) {
		buffer_put_text(&scan->untimed, line->text);
	} else if ((column = head_missing_column(line->text))) {
		scan->lacking_column = column;
		scan->lacking_count++;
	}
}

/* The kernel's log has a time in brackets before each line that it dumps after a crash. */
static char *skip_log_time(char *text)
{
	char *end = *text == '[' ? text + 1 + strspn(text + 1, " ." DIGITS) : text;

	return end > text + 8 && end[0] == ']' && end[1] == ' ' ? end + 2 : text;
}

/* trace-cmd report --debug ends an event with [DELTA:0xOFFSET:SIZE]. */
static void cut_offsets(char *text)
{
	char *open = strrchr(text, '[');

	if (open && open > text && after_prefix(open + 1 + strspn(open + 1, DIGITS), ":0x") &&
	    !strstr(text, "SUBBUFFER"))
		open[-1] = '\0';
}

static void follow_page(struct scan *scan, char *text)
{
	size_t size = strlen(text);

	/* Old versions of systrace keep the trace in a JavaScript string. */
	if (size >= 3 && (!strcmp(text + size - 3, "\\n\\") ||
			  (size >= 4 && !strcmp(text + size - 4, "\\n\";"))))
		*strrchr(text, text[size - 1] == ';' ? '\\' : 'n') = '\0';
	size = strlen(text);
	if (size && text[size - 1] == '\\')
		text[size - 1] = '\0';
	if (after_prefix(skip_blanks(text), "# tracer: "))
		scan->in_trace = true;
	else if (after_prefix(skip_blanks(text), "</script>"))
		scan->in_trace = false;
}

static int take_untimed(struct scan *scan, const char *next_line, struct error *err)
{
	const char *frame = skip_blanks(next_line);
	const char *sample = buffer_text(&scan->untimed);
	size_t digits = strspn(frame, HEX_DIGITS);
	struct line_head head;

	scan->untimed.size = 0;
	if (frame == next_line || !digits || !is_blank(frame[digits]) || !strchr(frame, '(') ||
	    !head_parse_untimed(sample, &head))
		return 0;
	scan->loose.count--;
	count_loose(scan);
	scan->tool = "perf script";
	return text_take_perf(scan->text, &head, err);
}

/* Old versions of systrace end the trace with a line of their own making, at time 0. */
static bool is_dummy_clock_line(const struct line_head *head)
{
	return !head->time && strstr(head->body, "trace_event_clock_sync: ");
}

/* function_graph prints a call and its return on one line, so its header counts more. */
static bool lacks_promised_events(const struct scan *scan)
{
	/* Lines that are not understood may have been events. */
	return !scan->remarks.is_graph &&
	       scan->text->event_count + scan->strays.count < scan->remarks.promised_events;
}

/* Gives 1 if the line is understood, 0 if it is not, or -1. */
static int take_event(struct scan *scan, const struct line *line, struct line_head *head,
		      struct error *err)
{
	uint64_t count = scan->text->event_count;

	settle_loose(scan);
	if (is_dummy_clock_line(head))
		return 1;
	if (!substring_size(head->instance))
		head->instance = scan->remarks.next_instance;
	scan->remarks.next_instance = (struct substring){ 0 };
	/* The start of an event's name would pass for a line of the function tracer. */
	if (line->is_unended && !*skip_word(head->body))
		return 0;

	int status = head->style == STYLE_PERF ? text_take_perf(scan->text, head, err)
					       : text_take_ftrace(scan->text, head, err);

	if (scan->text->event_count == count)
		return status;
	scan->in_trace = true;
	scan->tool = head->style == STYLE_PERF ? "perf script" : "ftrace";
	/* Where the text is known to be cut, the last value of an unended line may be cut too. */
	if (status >= 0 && line->is_unended && (!status || lacks_promised_events(scan))) {
		scan->text->open.type = NULL;
		scan->text->event_count--;
		return 0;
	}
	if (status != 0)
		return status;
	add_stray(&scan->strays, line);
	scan->inner_stray = scan->inner_stray ? scan->inner_stray : line->number;
	return 1;
}

static int take_known_line(struct scan *scan, const struct line *line, struct error *err)
{
	struct text_file *text = scan->text;
	struct line_head head;
	bool is_comment = line->text[0] == '#' && (!line->text[1] || strchr(" \t#", line->text[1]));
	int status;

	if (scan->untimed.size && take_untimed(scan, line->text, err) < 0)
		return -1;
	if (!is_comment && head_parse(line->text, &head) &&
	    (head.style != STYLE_PERF || !scan->is_page))
		return take_event(scan, line, &head, err);
	if (scan->is_page && !scan->in_trace)
		return 1;
	status = text_take_frame(text, line->text, err);
	if (status == 0)
		status = remarks_take(&scan->remarks, text, line->text, err);
	if (status == 0 && (status = text_take_graph(text, line->text, err)) > 0) {
		scan->remarks.is_graph = true;
		scan->tool = "ftrace";
	}
	return status;
}

static int note_damage(struct scan *scan, uint64_t line_number, struct error *err)
{
	/* If it is an error, the caller names the line. */
	if (!scan->text->trace->options.strict)
		error_format_prefix(err, "line %" PRIu64, line_number);
	if (trace_damage(scan->text->trace, err) < 0)
		return -1;
	return text_note_damage(scan->text, err);
}

static bool has_begun(const struct scan *scan)
{
	return scan->text->event_count || scan->text->task_record_count || scan->remarks.tool;
}

/* A last line with no end is kept if it reads well: editors and web pages drop final newlines. */
static int check_last_line(struct scan *scan, const struct line *line, bool is_understood,
			   struct error *err)
{
	struct line_head unused;

	if (!has_begun(scan) || scan->is_page)
		return 0;
	if (is_understood || !head_parse(line->text, &unused)) {
		trace_warn(scan->text->trace, "%s may be cut short: its last line has no end",
			   scan->text->trace->input->name);
		return 0;
	}
	scan->is_cut = true;
	error_format(err, "the last line is cut short");
	return note_damage(scan, line->number, err);
}

static int take_line(struct scan *scan, struct line *line, struct error *err)
{
	const char *start = skip_blanks(line->text);

	if (!has_begun(scan) &&
	    (!strncasecmp(start, "<!DOCTYPE html", 14) || !strncasecmp(start, "<html", 5)))
		scan->is_page = true;
	if (line->is_broken) {
		error_format(err, "NUL bytes in the text");
		return has_begun(scan) ? note_damage(scan, line->number, err) : -1;
	}
	if (scan->is_page)
		follow_page(scan, line->text);
	if (line->is_too_long) {
		if (*start == '#' || (scan->is_page && !scan->in_trace))
			return 0;
		return error_limit(err, "longer than the limit of %d bytes", LIMIT_LINE_LENGTH);
	}
	line->text = skip_log_time(line->text);
	if (scan->remarks.has_offsets)
		cut_offsets(line->text);

	int status = *skip_blanks(line->text) ? take_known_line(scan, line, err) : 1;

	if (status == 0)
		add_loose(scan, line);
	return status >= 0 && line->is_unended ? check_last_line(scan, line, status, err)
					       : MIN(status, 0);
}

static int check_whole(struct scan *scan, uint64_t line_count, struct error *err)
{
	struct text_file *text = scan->text;
	const struct strays *strays = &scan->strays;
	bool lacks_events = lacks_promised_events(scan);

	count_loose(scan);
	if (scan->inner_stray && text->trace->options.strict)
		return error_set(err, "line %" PRIu64 " is not understood", scan->inner_stray);
	if (strays->count)
		trace_warn(text->trace,
			   "%s: %" PRIu64 " %s not understood; the first is line %" PRIu64 ": %s",
			   text->trace->input->name, strays->count,
			   strays->count == 1 ? "line is" : "lines are", strays->first_number,
			   strays->first);
	if (scan->is_cut)
		return 0;
	if (lacks_events)
		error_format(err,
			     "the text ends after %" PRIu64 " of the %" PRIu64
			     " events that its header counts",
			     text->event_count, scan->remarks.promised_events);
	else if (scan->is_page && scan->in_trace)
		error_format(err, "the page is cut short");
	else
		return 0;
	return note_damage(scan, line_count, err) < 0
		       ? error_prefix(err, "line %" PRIu64, line_count)
		       : 0;
}

/*
 * Refuses what perf script prints under options that hide too much. A few lines may look so by
 * chance, so it takes more than one for every ten events.
 */
static int check_perf_options(const struct scan *scan, struct error *err)
{
	uint64_t few = scan->text->event_count / 10;

	if (scan->tool && strcmp(scan->tool, "perf script") != 0)
		return 0;
	if (scan->lacking_count > few)
		return error_set(err, "the lines have no %s column; " TEXT_COLUMN_ADVICE "%s",
				 scan->lacking_column, scan->lacking_column);
	if (scan->text->halving_count > few)
		return error_set(
			err, "the times keep falling back, as those of perf script --deltatime do; "
			     "read the perf.data itself, or print it again without that option");
	return 0;
}

static int scan_lines(struct scan *scan, struct line_reader *reader, struct error *err)
{
	struct line line;
	int status;

	while ((status = line_next(reader, &line, err)) > 0) {
		if (take_line(scan, &line, err) == 0)
			continue;
		error_format_prefix(err, "line %" PRIu64, line.number);
		if (has_begun(scan))
			return -1;
		if (err->is_final)
			return error_prefix(err, TRACE_UNKNOWN_MESSAGE);
		break;
	}
	if (status < 0 || text_close_event(scan->text, err) < 0 ||
	    check_perf_options(scan, err) < 0)
		return -1;
	if (!has_begun(scan))
		return error_set(err, "offset 0: " TRACE_UNKNOWN_MESSAGE);
	return check_whole(scan, reader->number, err);
}

int text_scan(struct text_file *text, const struct file *file, struct error *err)
{
	struct trace *trace = text->trace;
	struct line_reader reader = { .file = file };
	struct scan scan = { .text = text };
	int status = scan_lines(&scan, &reader, err);

	trace->info.format = arena_printf(&trace->arena, "text, %s",
					  scan.is_page	      ? "systrace page"
					  : scan.remarks.tool ? scan.remarks.tool
					  : scan.tool	      ? scan.tool
							      : "");
	buffer_free(&reader.block);
	buffer_free(&scan.loose_text);
	buffer_free(&scan.untimed);
	return status;
}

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

/* Lines that were not understood. The first is kept for the warning. */
struct strays {
	uint64_t count, first_number;
	char first[100];
};

struct scanner {
	struct text_file *text;
	struct line_reader lines;
	struct remarks remarks;
	const char *tool; /* as the lines themselves suggest */
	bool is_page;	  /* HTML, in which only the trace's own lines count */
	bool in_trace;
	bool is_cut;

	struct strays strays;
	/* These came since the last event. If another follows, they may continue a message. */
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

static void count_loose(struct scanner *scanner)
{
	uint64_t count = scanner->strays.count + scanner->loose.count;

	if (!scanner->strays.count)
		scanner->strays = scanner->loose;
	scanner->strays.count = count;
	scanner->loose.count = scanner->loose_text.size = 0;
}

/* An event's line has come, so the loose lines before it are inside the trace. */
static void settle_loose(struct scanner *scanner)
{
	if (!scanner->loose.count)
		return;
	if (text_extend_message(scanner->text, &scanner->loose_text))
		scanner->loose.count = 0;
	else if (scanner->text->event_count && !scanner->inner_stray)
		scanner->inner_stray = scanner->loose.first_number;
	count_loose(scanner);
}

static void add_loose(struct scanner *scanner, const struct line *line)
{
	struct line_head unused;
	const char *column;

	if (scanner->is_page && !scanner->in_trace)
		return;
	add_stray(&scanner->loose, line);
	/* Any frames after a line that may be another sample's are not the open event's. */
	if (!is_blank(*line->text) || head_parse(line->text, &unused))
		scanner->text->open.takes_frames = false;
	if (scanner->loose_text.size <= LIMIT_LINE_LENGTH)
		buffer_printf(&scanner->loose_text, "\n%s", line->text);
	if (!scanner->is_page && head_parse_untimed(line->text, &unused)) {
		buffer_put_text(&scanner->untimed, line->text);
	} else if ((column = head_missing_column(line->text))) {
		scanner->lacking_column = column;
		scanner->lacking_count++;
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

static void follow_page(struct scanner *scanner, char *text)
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
		scanner->in_trace = true;
	else if (after_prefix(skip_blanks(text), "</script>"))
		scanner->in_trace = false;
}

static void take_untimed(struct scanner *scanner, const char *next_line)
{
	const char *frame = skip_blanks(next_line);
	const char *sample = buffer_text(&scanner->untimed);
	size_t digits = strspn(frame, HEX_DIGITS);
	struct line_head head;

	scanner->untimed.size = 0;
	if (frame == next_line || !digits || !is_blank(frame[digits]) || !strchr(frame, '(') ||
	    !head_parse_untimed(sample, &head))
		return;
	scanner->loose.count--;
	count_loose(scanner);
	scanner->tool = "perf script";
	text_take_perf(scanner->text, &head);
}

/* Old versions of systrace end the trace with a line of their own making, at time 0. */
static bool is_dummy_clock_line(const struct line_head *head)
{
	return !head->time && strstr(head->body, "trace_event_clock_sync: ");
}

/* function_graph prints a call and its return on one line, so its header counts more. */
static bool lacks_promised_events(const struct scanner *scanner)
{
	/* Lines that are not understood may have been events. */
	return !scanner->remarks.is_graph && scanner->text->event_count + scanner->strays.count <
						     scanner->remarks.promised_events;
}

/* Gives false if the line is to count as loose. */
static bool take_event(struct scanner *scanner, const struct line *line, struct line_head *head)
{
	struct text_file *text = scanner->text;
	uint64_t count = text->event_count;

	settle_loose(scanner);
	if (is_dummy_clock_line(head))
		return true;
	if (!substring_size(head->instance))
		head->instance = scanner->remarks.next_instance;
	scanner->remarks.next_instance = (struct substring){ 0 };
	/* The start of an event's name would pass for a line of the function tracer. */
	if (line->is_unended && !*skip_word(head->body))
		return false;

	bool is_perf = head->style == STYLE_PERF;
	bool is_whole = is_perf ? text_take_perf(text, head) : text_take_ftrace(text, head);

	if (text->event_count == count)
		return is_whole;
	scanner->in_trace = true;
	scanner->tool = is_perf ? "perf script" : "ftrace";
	/* Where the text is known to be cut, the last value of an unended line may be cut too. */
	if (line->is_unended && (!is_whole || lacks_promised_events(scanner))) {
		text->open.type = NULL;
		text->event_count--;
		return false;
	}
	if (!is_whole) {
		add_stray(&scanner->strays, line);
		scanner->inner_stray = scanner->inner_stray ? scanner->inner_stray : line->number;
	}
	return true;
}

static bool take_known_line(struct scanner *scanner, const struct line *line)
{
	struct text_file *text = scanner->text;
	struct line_head head;
	bool is_comment = line->text[0] == '#' && (!line->text[1] || strchr(" \t#", line->text[1]));

	if (scanner->untimed.size)
		take_untimed(scanner, line->text);
	if (!is_comment && head_parse(line->text, &head) &&
	    (head.style != STYLE_PERF || !scanner->is_page))
		return take_event(scanner, line, &head);
	if ((scanner->is_page && !scanner->in_trace) || text_take_frame(text, line->text) ||
	    remarks_take(&scanner->remarks, text, line->text))
		return true;
	if (!text_take_graph(text, line->text))
		return false;
	scanner->remarks.is_graph = true;
	scanner->tool = "ftrace";
	return true;
}

static void note_damage(struct text_file *text, uint64_t line_number, const char *what)
{
	struct error damage;

	error_format(&damage, "line %" PRIu64 ": %s", line_number, what);
	/* The scan puts the line's number before every fault. */
	if (trace_damage(text->trace, &damage) < 0)
		error_format(text->fault, "%s", what);
	text_note_damage(text);
}

static bool has_begun(const struct scanner *scanner)
{
	return scanner->text->event_count || scanner->text->task_record_count ||
	       scanner->remarks.tool;
}

/* A last line with no end is kept if it reads well: editors and web pages drop final newlines. */
static void check_last_line(struct scanner *scanner, const struct line *line, bool is_understood)
{
	struct trace *trace = scanner->text->trace;
	struct line_head unused;

	scanner->is_cut = !is_understood && head_parse(line->text, &unused);
	if (scanner->is_cut)
		note_damage(scanner->text, line->number, "the last line is cut short");
	else
		trace_warn(trace, "%s may be cut short: its last line has no end",
			   trace->input->name);
}

static void take_line(struct scanner *scanner, struct line *line)
{
	struct text_file *text = scanner->text;
	const char *start = skip_blanks(line->text);

	if (!has_begun(scanner) &&
	    (!strncasecmp(start, "<!DOCTYPE html", 14) || !strncasecmp(start, "<html", 5)))
		scanner->is_page = true;
	if (line->is_broken) {
		note_damage(text, line->number, "NUL bytes in the text");
		return;
	}
	if (scanner->is_page)
		follow_page(scanner, line->text);
	if (line->is_too_long) {
		if (*start != '#' && (!scanner->is_page || scanner->in_trace))
			error_format_final(text->fault, "longer than the limit of %d bytes",
					   LIMIT_LINE_LENGTH);
		return;
	}
	line->text = skip_log_time(line->text);
	if (scanner->remarks.has_offsets)
		cut_offsets(line->text);

	bool is_understood = !*skip_blanks(line->text) || take_known_line(scanner, line);

	if (!is_understood)
		add_loose(scanner, line);
	if (line->is_unended && has_begun(scanner) && !scanner->is_page &&
	    !error_is_set(text->fault))
		check_last_line(scanner, line, is_understood);
}

static int check_whole(struct scanner *scanner, uint64_t line_count)
{
	struct text_file *text = scanner->text;
	const struct strays *strays = &scanner->strays;
	struct error damage = { 0 };

	if (lacks_promised_events(scanner))
		error_format(&damage,
			     "the text ends after %" PRIu64 " of the %" PRIu64
			     " events that its header counts",
			     text->event_count, scanner->remarks.promised_events);
	else if (scanner->is_page && scanner->in_trace)
		error_format(&damage, "the page is cut short");
	count_loose(scanner);
	if (scanner->inner_stray && text->trace->options.strict)
		return error_set(text->fault, "line %" PRIu64 " is not understood",
				 scanner->inner_stray);
	if (strays->count)
		trace_warn(text->trace,
			   "%s: %" PRIu64 " %s not understood; the first is line %" PRIu64 ": %s",
			   text->trace->input->name, strays->count,
			   strays->count == 1 ? "line is" : "lines are", strays->first_number,
			   strays->first);
	if (error_is_set(&damage) && !scanner->is_cut)
		note_damage(text, line_count, damage.message);
	return error_is_set(text->fault) ? error_prefix(text->fault, "line %" PRIu64, line_count)
					 : 0;
}

/*
 * Refuses what perf script prints under options that hide too much. A few lines may look so by
 * chance, so it takes more than one for every ten events.
 */
static int check_perf_options(const struct scanner *scanner, struct error *err)
{
	uint64_t few = scanner->text->event_count / 10;

	if (scanner->tool && strcmp(scanner->tool, "perf script") != 0)
		return 0;
	if (scanner->lacking_count > few)
		return error_set(err, "the lines have no %s column; " TEXT_COLUMN_ADVICE "%s",
				 scanner->lacking_column, scanner->lacking_column);
	if (scanner->text->halving_count > few)
		return error_set(
			err, "the times keep falling back, as those of perf script --deltatime do; "
			     "read the perf.data itself, or print it again without that option");
	return 0;
}

static void scanner_free(struct scanner *scanner)
{
	buffer_free(&scanner->lines.block);
	buffer_free(&scanner->loose_text);
	buffer_free(&scanner->untimed);
}

int text_scan(struct text_file *text, const struct file *file)
{
	SCOPED(scanner_free) struct scanner scanner = { .text = text, .lines.file = file };
	struct error *err = text->fault;
	struct line line;
	int status;

	while ((status = line_next(&scanner.lines, &line, err)) > 0) {
		/* NUL bytes before the start of a trace show that the file is no text. */
		if (line.is_broken && !has_begun(&scanner))
			break;
		take_line(&scanner, &line);
		if (error_is_set(err))
			return error_prefix(err, "%sline %" PRIu64,
					    has_begun(&scanner) ? "" : TRACE_UNKNOWN_MESSAGE ": ",
					    line.number);
	}
	text_close_event(text);
	if (status < 0 || check_perf_options(&scanner, err) < 0)
		return -1;
	if (!has_begun(&scanner))
		return error_set(err, "offset 0: " TRACE_UNKNOWN_MESSAGE);

	const char *tool = scanner.remarks.tool ? scanner.remarks.tool : scanner.tool;

	text->trace->info.format = arena_printf(&text->trace->arena, "text, %s",
						scanner.is_page ? "systrace page"
						: tool		? tool
								: "");
	return check_whole(&scanner, scanner.lines.number);
}

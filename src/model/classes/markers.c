/*
 * A program marks its sections by writing lines to trace_marker, in the form that Android's atrace
 * began and Perfetto reads. This file reads the lines, and the span engine pairs them.
 *
 *   time  thread  line            reported
 *   100   7       B|5|frame
 *   110   7       B|5|draw
 *   120   7       S|5|fetch|42
 *   130   7       E               draw, 110 to 130
 *   150   7       E|5|frame       frame, 100 to 150, with a self time of 30
 *   190   8       F|5|fetch|42    fetch, 120 to 190, in thread 7
 *
 * B and E nest within a thread. An E ends the innermost section of the name that it gives, or else
 * the innermost of all. S and F pair by pid, name and cookie, in any threads.
 * G|pid|track|name|cookie and H|pid|track|cookie nest on the track that their pid, track and cookie
 * name.
 */
#include "model/classes/class_trackers.h"
#include "model/spans/span_fact.h"

/* These are the first rules of the class in the catalogue. */
enum marker_rule {
	IN_THREAD,
	BY_COOKIE,
	ON_TRACK,
};

/* What is left of a line, which has no NUL of its own. */
struct marker_text {
	const char *start;
	size_t size;
};

/* Cuts off and gives what precedes the first bar. With no bar, that is everything. */
static struct marker_text take_first(struct marker_text *text)
{
	const char *bar = memchr(text->start, '|', text->size);
	struct marker_text first = { text->start, bar ? (size_t)(bar - text->start) : text->size };

	text->start += first.size + !!bar;
	text->size -= first.size + !!bar;
	return first;
}

/* Does the same with what follows the last bar. */
static struct marker_text take_last(struct marker_text *text)
{
	const char *bar = memrchr(text->start, '|', text->size);
	size_t kept = bar ? (size_t)(bar - text->start) : 0;
	struct marker_text last = { text->start + kept + !!bar, text->size - kept - !!bar };

	text->size = kept;
	return last;
}

static bool is_number(struct marker_text text)
{
	for (size_t i = text.size > 1 && *text.start == '-'; i < text.size; i++)
		if (text.start[i] < '0' || text.start[i] > '9')
			return false;
	return text.size;
}

/* A text trace may have lost the blanks at the end of a line, so no name has any. */
static struct marker_text first_line(const char *message, size_t size)
{
	const char *end = memchr(message, '\n', size);

	size = end ? (size_t)(end - message) : size;
	while (size && strchr(" \t\r", message[size - 1]))
		size--;
	return (struct marker_text){ message, size };
}

static int64_t source_named(struct model *model, const struct work_class *class,
			    struct marker_text name)
{
	struct source *source = span_fact_source(
		model, class, name.size ? model_string(model, name.start, name.size) : NULL,
		NO_VALUE, 0);

	source->self_known = true;
	return source->id;
}

static void put_key(struct model *model, const struct marker_text parts[3])
{
	model->spans.key.size = 0;
	for (size_t i = 0; i < 3; i++) {
		buffer_put(&model->spans.key, parts[i].start, parts[i].size);
		buffer_put(&model->spans.key, "|", 1);
	}
}

static void take_marker(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			const struct event *event)
{
	size_t size;
	const char *message = field_bytes(binding->fields[0], event, &size);
	struct marker_text rest = first_line(message ? message : "", message ? size : 0);
	struct marker_text phase = take_first(&rest), pid = take_first(&rest);
	struct span_edge edge = SPAN_EDGE_EMPTY;
	enum marker_rule rule = IN_THREAD;

	/* The task must exist whatever the line says, so that the ids never differ. */
	tasks_of_event(model, cpu, event);
	if (phase.size != 1 || !strchr("BESFGH", *phase.start) ||
	    (!is_number(pid) && *phase.start != 'E'))
		return;
	if (*phase.start == 'E') {
		edge.may_end_any = true;
	} else if (*phase.start != 'B') {
		struct marker_text cookie = take_last(&rest);

		if (!is_number(cookie))
			return;
		rule = strchr("SF", *phase.start) ? BY_COOKIE : ON_TRACK;
		edge.has_key = true;
		put_key(model, (const struct marker_text[]){
				       pid, rule == ON_TRACK ? take_first(&rest) : rest, cookie });
	}

	const struct work_class *class = ((const struct class_state *)binding->detail)->class;

	edge.rule = &class->rules[rule];
	edge.source = source_named(model, class, rest);
	(strchr("BSG", *phase.start) ? spans_begin : spans_end)(model, cpu, event, &edge);
}

/* Text names a marker after the function that wrote it. The kernel's own use trace_printk(). */
static const struct tracked_event events[] = {
	{ "ftrace:print", take_marker, .texts = { "buf" } },
	{ "ftrace:tracing_mark_write", take_marker, .texts = { "buf" } },
	{ "ftrace:bprint", take_marker, .texts = { "buf" } },
	{ "ftrace:bputs", take_marker, .texts = { "buf" } },
	{ 0 },
};

const struct class_tracker marker_tracker = { "marker", events, sizeof(struct class_state), NULL,
					      NULL };

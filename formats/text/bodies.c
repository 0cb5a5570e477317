/* Works out which event a line of ftrace or trace-cmd holds, and takes the frames below it. */
#include <stdio.h>

#include "formats/text/graph.h"
#include "formats/text/numbers.h"
#include "formats/text/read.h"

bool text_take_fields(struct text_file *text, const struct line_head *head, struct substring name,
		      const char *fields)
{
	bool is_whole = text_split_fields(text_start_values(text, name, true), fields);

	text_open_event(text, head);
	return is_whole;
}

static bool take_stack(struct text_file *text, const struct line_head *head, bool is_user)
{
	text_take_fields(text, head, substring_of(is_user ? "user_stack" : "kernel_stack"), "");
	text->open.role = is_user ? ROLE_USER_STACK : ROLE_KERNEL_STACK;
	return true;
}

static bool take_call(struct text_file *text, const struct line_head *head,
		      const struct graph_line *call)
{
	const char *name = call->step == GRAPH_ENTRY ? "funcgraph_entry" : "funcgraph_exit";
	struct text_values *values = text_start_values(text, substring_of(name), true);

	text_values_add(values, "func", VALUE_SYMBOL, call->text);
	text_values_add(values, "args", VALUE_TEXT, call->arguments);
	text_values_add(values, "retval", VALUE_ANY, call->retval);
	text_values_add(values, "duration_ns", VALUE_MICROSECONDS, call->duration);
	/* Elsewhere the duration tells that an entry has no exit of its own. */
	if (call->is_leaf && !substring_size(call->duration))
		text_values_add(values, "is_leaf", VALUE_DECIMAL, substring_of("1"));
	text_open_event(text, head);
	return true;
}

/* Takes a system call's entry, as in sys_read(fd: 3), or its exit, as in sys_read -> 0x10. */
static bool take_system_call(struct text_file *text, const struct line_head *head,
			     struct substring call)
{
	const char *result = after_prefix(call.end, " -> ");
	char name[96];

	snprintf(name, sizeof(name), "sys_%s_%.*s", result ? "exit" : "enter",
		 (int)MIN(substring_size(call), 64), call.start);

	struct text_values *values = text_start_values(text, substring_of(name), true);

	if (result)
		text_values_add(values, "ret", VALUE_DECIMAL, substring_of(result));

	bool is_whole = result ? values->count > 0 : text_split_arguments(values, call.end + 1);

	text_open_event(text, head);
	return is_whole;
}

/* A marker goes by the function that wrote it, which with no symbols is an address, or just 0. */
static bool is_marker_writer(struct substring name)
{
	return substring_is(name, "0") || after_prefix(name.start, "0x") ||
	       after_prefix(name.start, "tracing_mark_write.");
}

/* These tracers print no name before their samples. Gives NULL if @body is of neither. */
static const char *tracer_of_sample(const char *body)
{
	const size_t osnoise_columns = 9;
	size_t columns = 0;

	if (*body == '#' && strstr(body, " timer_latency "))
		return "timerlat";
	for (; is_digit(*body); columns++)
		body = skip_blanks(body + strspn(body, DIGITS "."));
	return !*body && columns == osnoise_columns ? "osnoise" : NULL;
}

static bool take_named(struct text_file *text, const struct line_head *head, struct substring name)
{
	const char *fields = skip_blanks(name.end + 1);
	struct line_head unused = LINE_HEAD_EMPTY;
	struct graph_line call;

	if (after_prefix(fields, "<stack trace") || after_prefix(fields, "<user stack trace"))
		return take_stack(text, head, fields[1] == 'u');
	/* Without its plugins, trace-cmd starts the frames on this line. */
	if (after_prefix(fields, "=> ") && substring_has(name, "_stack"))
		return take_stack(text, head, *name.start == 'u') && text_take_frame(text, fields);
	if (after_prefix(name.start, "funcgraph_") && graph_parse(fields, &unused, &call) &&
	    (call.step == GRAPH_ENTRY || call.step == GRAPH_EXIT))
		return take_call(text, head, &call);
	if (is_marker_writer(name))
		name = substring_of("tracing_mark_write");
	return text_take_fields(text, head, name, fields);
}

bool text_take_ftrace(struct text_file *text, const struct line_head *head)
{
	const char *body = head->body;
	struct substring name = { body, skip_word(body) };

	/* trace_printk() starts with its caller, which the compiler may have named f.isra.0. */
	while (*name.end == '.' || (*name.end == '-' && is_word_character(name.end[1])))
		name.end = skip_word(name.end + 1);
	if (substring_size(name) && *name.end == ':' && (!name.end[1] || is_blank(name.end[1])))
		return take_named(text, head, name);
	if (after_prefix(body, "<stack trace") || after_prefix(body, "<user stack trace"))
		return take_stack(text, head, body[1] == 'u');
	if (substring_size(name) && head->style == STYLE_FTRACE &&
	    (!*name.end || strstr(name.end, " <-")))
		return text_take_fields(text, head, substring_of("function"), body);
	if (after_prefix(body, "sys_") && (*name.end == '(' || after_prefix(name.end, " -> ")))
		return take_system_call(text, head, (struct substring){ body + 4, name.end });

	const char *tracer = tracer_of_sample(body);

	return *body && text_take_fields(text, head, substring_of(tracer ? tracer : "print"), body);
}

bool text_take_graph(struct text_file *text, char *line)
{
	struct line_head head = LINE_HEAD_EMPTY;
	struct graph_line parsed;

	if (!graph_parse(line, &head, &parsed))
		return false;

	struct text_cpu *cpu = text_cpu(text, &head);

	head.style = STYLE_GRAPH;
	if (head.tid >= 0 && head.tid < INT32_MAX)
		cpu->graph_tid = head.tid + 1;
	head.tid = cpu->graph_tid - 1;
	if (parsed.step == GRAPH_ENTRY || parsed.step == GRAPH_EXIT)
		return take_call(text, &head, &parsed);
	if (parsed.step != GRAPH_COMMENT)
		return true;
	line[parsed.text.end - line] = '\0';
	head.body = parsed.text.start;
	if (!*head.body || head.body[1] != '|')
		return text_take_ftrace(text, &head);
	/* This tracer leaves out a marker's writer, so nothing before a colon is one. */
	text_values_add(text_start_values(text, substring_of("print"), true), "buf", VALUE_TEXT,
			parsed.text);
	text_open_event(text, &head);
	return true;
}

/* The kernel prints a frame as NAME or <ADDRESS>, and trace-cmd prints it as NAME (ADDRESS). */
static void take_ftrace_frame(struct text_file *text, const char *line)
{
	struct substring name = { line, line + strcspn(line, " \t") };
	const char *digits = strpbrk(line, "(<");
	int64_t address = 0;

	if (digits &&
	    substring_hex((struct substring){ digits + 1, digits + 1 + strcspn(digits + 1, ")>") },
			  &address))
		name.end = MIN(name.end, digits);
	else if (after_prefix(line, "0x") && substring_hex(name, &address))
		name.end = name.start;
	text_add_frame(text, (uint64_t)address, name, text->open.role == ROLE_USER_STACK);
}

bool text_take_frame(struct text_file *text, const char *line)
{
	const char *start = skip_blanks(line);

	if (!text->open.type)
		return false;
	if (text->open.takes_frames)
		return start > line && text_take_perf_frame(text, start);
	if (text->open.role == ROLE_EVENT || !after_prefix(start, "=>"))
		return false;
	take_ftrace_frame(text, skip_blanks(start + 2));
	return true;
}

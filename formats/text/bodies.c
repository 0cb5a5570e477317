/* Works out which event a line of ftrace or trace-cmd holds, and takes the frames below it. */
#include <stdio.h>

#include "formats/text/graph.h"
#include "formats/text/numbers.h"
#include "formats/text/read.h"

static struct text_type *find_tracepoint(struct text_file *text, struct substring name,
					 struct error *err)
{
	text->values.count = 0;
	return text_type_find(&text->types, name, true, err);
}

/* Opens the event even if @status says that its fields were not understood. */
static int open_with(struct text_file *text, const struct line_head *head, struct text_type *type,
		     int status, struct error *err)
{
	return status < 0 || text_open_event(text, head, type, err) < 0 ? -1 : status;
}

int text_take_fields(struct text_file *text, const struct line_head *head, struct substring name,
		     const char *fields, struct error *err)
{
	struct text_type *type = find_tracepoint(text, name, err);

	if (!type)
		return -1;
	return open_with(text, head, type,
			 text_split_fields(&text->types, type, fields, &text->values, err), err);
}

static int take_stack(struct text_file *text, const struct line_head *head, bool is_user,
		      struct error *err)
{
	int status = text_take_fields(
		text, head, substring_of(is_user ? "user_stack" : "kernel_stack"), "", err);

	text->open.role = is_user ? ROLE_USER_STACK : ROLE_KERNEL_STACK;
	return status;
}

static int take_call(struct text_file *text, const struct line_head *head,
		     const struct graph_line *call, struct error *err)
{
	struct text_types *types = &text->types;
	struct text_values *values = &text->values;
	struct text_type *type = find_tracepoint(
		text,
		substring_of(call->step == GRAPH_ENTRY ? "funcgraph_entry" : "funcgraph_exit"),
		err);

	if (!type ||
	    text_values_add(types, type, "func", VALUE_SYMBOL, call->text, values, err) < 0 ||
	    text_values_add(types, type, "args", VALUE_TEXT, call->arguments, values, err) < 0 ||
	    text_values_add(types, type, "retval", VALUE_ANY, call->retval, values, err) < 0 ||
	    text_values_add(types, type, "duration_ns", VALUE_MICROSECONDS, call->duration, values,
			    err) < 0)
		return -1;
	return open_with(text, head, type, 1, err);
}

/* Takes a system call's entry, as in sys_read(fd: 3), or its exit, as in sys_read -> 0x10. */
static int take_system_call(struct text_file *text, const struct line_head *head,
			    struct substring call, struct error *err)
{
	const char *result = after_prefix(call.end, " -> ");
	char name[96];

	snprintf(name, sizeof(name), "sys_%s_%.*s", result ? "exit" : "enter",
		 (int)MIN(substring_size(call), 64), call.start);

	struct text_type *type = find_tracepoint(text, substring_of(name), err);

	if (!type)
		return -1;
	if (!result)
		return open_with(
			text, head, type,
			text_split_arguments(&text->types, type, call.end + 1, &text->values, err),
			err);
	if (text_values_add(&text->types, type, "ret", VALUE_DECIMAL, substring_of(result),
			    &text->values, err) < 0)
		return -1;
	return open_with(text, head, type, text->values.count > 0, err);
}

static int take_named(struct text_file *text, const struct line_head *head, struct substring name,
		      struct error *err)
{
	const char *fields = skip_blanks(name.end + 1);
	struct line_head unused = LINE_HEAD_EMPTY;
	struct graph_line call;

	if (after_prefix(fields, "<stack trace") || after_prefix(fields, "<user stack trace"))
		return take_stack(text, head, fields[1] == 'u', err);
	/* Without its plugins, trace-cmd starts the frames on this line. */
	if (after_prefix(fields, "=> ") && substring_has(name, "_stack"))
		return take_stack(text, head, *name.start == 'u', err) < 0
			       ? -1
			       : text_take_frame(text, fields, err);
	if (after_prefix(name.start, "funcgraph_") && graph_parse(fields, &unused, &call) &&
	    (call.step == GRAPH_ENTRY || call.step == GRAPH_EXIT))
		return take_call(text, head, &call, err);
	return text_take_fields(text, head, name, fields, err);
}

int text_take_ftrace(struct text_file *text, const struct line_head *head, struct error *err)
{
	const char *body = head->body;
	struct substring name = { body, skip_word(body) };

	/* trace_printk() starts with its caller, which the compiler may have named f.isra.0. */
	while (*name.end == '.' || (*name.end == '-' && is_word_character(name.end[1])))
		name.end = skip_word(name.end + 1);
	if (substring_size(name) && *name.end == ':' && (!name.end[1] || is_blank(name.end[1])))
		return take_named(text, head, name, err);
	if (after_prefix(body, "<stack trace") || after_prefix(body, "<user stack trace"))
		return take_stack(text, head, body[1] == 'u', err);
	if (substring_size(name) && head->style == STYLE_FTRACE &&
	    (!*name.end || strstr(name.end, " <-")))
		return text_take_fields(text, head, substring_of("function"), body, err);
	if (after_prefix(body, "sys_") && (*name.end == '(' || after_prefix(name.end, " -> ")))
		return take_system_call(text, head, (struct substring){ body + 4, name.end }, err);
	return *body ? text_take_fields(text, head, substring_of("print"), body, err) : 0;
}

int text_take_graph(struct text_file *text, char *line, struct error *err)
{
	struct line_head head = LINE_HEAD_EMPTY;
	struct graph_line parsed;

	if (!graph_parse(line, &head, &parsed))
		return 0;

	struct text_cpu *cpu = text_cpu(text, &head, err);

	if (!cpu)
		return -1;
	head.style = STYLE_GRAPH;
	if (head.tid >= 0 && head.tid < INT32_MAX)
		cpu->graph_tid = head.tid + 1;
	head.tid = cpu->graph_tid - 1;
	if (parsed.step == GRAPH_ENTRY || parsed.step == GRAPH_EXIT)
		return take_call(text, &head, &parsed, err);
	if (parsed.step != GRAPH_COMMENT)
		return 1;
	line[parsed.text.end - line] = '\0';
	head.body = parsed.text.start;
	return text_take_ftrace(text, &head, err);
}

/* The kernel prints a frame as NAME or <ADDRESS>, and trace-cmd prints it as NAME (ADDRESS). */
static int take_ftrace_frame(struct text_file *text, const char *line, struct error *err)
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
	return text_add_frame(text, (uint64_t)address, name, text->open.role == ROLE_USER_STACK,
			      err);
}

int text_take_frame(struct text_file *text, const char *line, struct error *err)
{
	const char *start = skip_blanks(line);

	if (!text->open.type)
		return 0;
	if (text->open.role != ROLE_EVENT)
		return after_prefix(start, "=>")
			       ? take_ftrace_frame(text, skip_blanks(start + 2), err)
			       : 0;
	return start > line && text->open.takes_frames ? text_take_perf_frame(text, start, err) : 0;
}

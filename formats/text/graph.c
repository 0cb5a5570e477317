#include "formats/text/graph.h"

#include "formats/text/numbers.h"

/* Reads a duration such as 1.250 us, which may follow a mark of delay such as +. */
static bool read_duration(struct substring cell, struct substring *duration)
{
	int64_t unused;

	if (substring_size(cell) < 3 || memcmp(cell.end - 2, "us", 2) != 0)
		return false;
	cell = substring_trim(
		(struct substring){ cell.start + !is_digit(*cell.start), cell.end - 2 });
	if (!substring_scaled(cell, 1000, &unused))
		return false;
	*duration = cell;
	return true;
}

static bool read_cell(struct substring cell, struct line_head *head, struct graph_line *out)
{
	if (!substring_size(cell) || substring_is(cell, "==========>") ||
	    substring_is(cell, "<=========="))
		return true;
	if (read_duration(cell, &out->duration) ||
	    substring_scaled(cell, NS_PER_SECOND, &head->time))
		return true;

	int flags = head_parse_flags(cell);

	if (flags >= 0)
		head->flags = flags;
	return flags >= 0 || (!substring_has(cell, "/* ") && head_parse_task(cell, head));
}

/* Gives the place after the columns, which is @at if there are none. */
static const char *read_columns(const char *at, struct line_head *head, struct graph_line *out)
{
	for (;;) {
		const char *start = skip_blanks(at), *end = start + strspn(start, DIGITS);

		if (*end == ')' && substring_id((struct substring){ start, end }, &head->cpu)) {
			/* What comes before the CPU is the time since the start. */
			if (substring_size(out->duration) && head->time == NO_VALUE)
				substring_scaled(out->duration, 1000, &head->time);
			out->duration = (struct substring){ 0 };
		} else if (!(end = strchr(start, '|')) ||
			   !read_cell(substring_trim((struct substring){ start, end }), head,
				      out)) {
			return at;
		}
		at = end + 1;
	}
}

/* The comment after a call holds its result, and after a closing brace, the function's name. */
static void read_comment(const char *comment, struct graph_line *out)
{
	const char *value = strstr(comment, " ret=");

	value = value ? value + 5 : (value = strstr(comment, " = ")) ? value + 3 : NULL;
	if (value)
		out->retval = (struct substring){ value, value + strcspn(value, " ") };
	if (out->step == GRAPH_EXIT) {
		const char *name = skip_blanks(comment + 2);

		out->text = (struct substring){ name, name + strcspn(name, " =") };
	}
}

/* trace-cmd may add the depth or the result, as in "} (2)" or "f(); (ret=0x10)". */
static struct substring cut_remarks(struct substring call, struct graph_line *out)
{
	const char *open;

	while (substring_size(call) && call.end[-1] == ')' &&
	       (open = memrchr(call.start, '(', substring_size(call)))) {
		if (after_prefix(open, "(ret="))
			out->retval = (struct substring){ open + 5, call.end - 1 };
		call = substring_trim((struct substring){ call.start, open });
	}
	return call;
}

static bool read_call(const char *text, struct graph_line *out)
{
	const char *comment = strstr(text, "/* ");
	struct substring call = cut_remarks(
		substring_trim(comment ? (struct substring){ text, comment } : substring_of(text)),
		out);
	const char *open = memchr(text, '(', substring_size(call));
	const char *close = memrchr(text, ')', substring_size(call));

	if (substring_is(call, "}")) {
		out->step = GRAPH_EXIT;
	} else if (open && open > text && close && close > open && strchr("{;", call.end[-1])) {
		out->step = GRAPH_ENTRY;
		out->is_leaf = call.end[-1] == ';';
		out->text = (struct substring){ text, text + strcspn(text, " (") };
		out->arguments = (struct substring){ open + 1, close };
	} else {
		return false;
	}
	if (comment)
		read_comment(comment, out);
	return true;
}

bool graph_parse(const char *line, struct line_head *head, struct graph_line *out)
{
	*out = (struct graph_line){ .step = GRAPH_DECORATION };

	const char *after_columns = read_columns(line, head, out);
	struct substring body = substring_of(skip_blanks(after_columns));
	const char *arrow = strstr(body.start, " => ");

	if (after_columns == line)
		return false;
	if (!substring_size(body))
		return strchr(line, '=');
	if (after_prefix(body.start, "/* ")) {
		out->step = GRAPH_COMMENT;
		body.start += 2;
		if (substring_size(body) >= 2 && !strcmp(body.end - 2, "*/"))
			body.end -= 2;
		out->text = substring_trim(body);
		return true;
	}
	if (read_call(body.start, out))
		return true;
	out->step = GRAPH_SWITCH;
	return arrow && head_parse_task(substring_of(arrow + 4), head);
}

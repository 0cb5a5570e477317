#include "analyze/options/event_option.h"

#include "base/buffer.h"

static int parse_events(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	const char *earlier = parameter_text(call, option->name);
	struct buffer list = { 0 };
	bool in_terms = false; /* between the slashes of cpu/event=1,umask=2/ */

	if (!*text)
		return usage_error(err, "-e names no event");
	if (earlier)
		buffer_printf(&list, "%.*s,\"", (int)strlen(earlier) - 1, earlier);
	else
		buffer_put_text(&list, "[\"");
	for (; *text; text++) {
		in_terms ^= *text == '/';
		if (*text == ',' && !in_terms)
			buffer_put_text(&list, "\",\"");
		else if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
			buffer_printf(&list, "\\u%04x", *text);
		else
			buffer_put(&list, text, 1);
	}

	const char *array = arena_printf(&call->arena, "%s\"]", buffer_text(&list));
	bool failed = list.failed || !array;

	buffer_free(&list);
	return failed ? error_no_memory(err)
		      : parameter_set(call, option->name, text_cell(array), err);
}

const struct option_spec event_option = {
	"event", 'e', "EVENTS", parse_events,
	"only these events, between commas; * and ? match as in a shell"
};

#include "analyze/time/time_options.h"

#include "analyze/time/moment.h"
#include "cli/messages.h"

/* What was typed for one option. A moment is only the `from` of the window. */
struct typed_time {
	const char *option, *text;
	bool is_window;
	struct window window;
};

static enum extent_need need_of(const struct typed_time *time)
{
	return MAX(moment_need(&time->window.from), moment_need(&time->window.to));
}

static int place(struct invocation *call, const struct typed_time *time,
		 const struct extent *extent, struct error *err)
{
	int64_t ns = 0;

	if ((time->is_window ? window_place(&time->window, extent, &call->selection, err)
			     : moment_place(&time->window.from, extent, &ns, err)) < 0)
		return error_prefix(err, "--%s %s", time->option, time->text);
	if (time->is_window)
		invocation_set_window(call);
	else
		parameter_set(call, time->option, integer_cell(ns));
	return 0;
}

/* It replaces an earlier window, or an earlier moment of the same option. */
static int add(struct invocation *call, struct typed_time time, struct error *err)
{
	const struct extent unknown = { NO_VALUE, NO_VALUE, NO_VALUE, false };
	size_t at = 0;

	if ((time.is_window ? window_parse(&time.window, time.text, err)
			    : moment_parse(&time.window.from, time.text, err)) < 0) {
		error_format_prefix(err, "--%s '%s'", time.option, time.text);
		return error_as_usage(err);
	}
	while (at < call->times.count &&
	       !(time.is_window ? call->times.items[at]->is_window
				: !strcmp(call->times.items[at]->option, time.option)))
		at++;
	array_extend_to(&call->times, at + 1);
	call->times.items[at] = (void *)arena_copy(&call->arena, &time, sizeof(time));
	return need_of(&time) == NEEDS_NO_EXTENT ? place(call, &time, &unknown, err) : 0;
}

int invocation_select_window(struct invocation *call, const char *name, const char *text,
			     struct error *err)
{
	parameter_set(call, "time", text_cell(text));
	return add(call, (struct typed_time){ name, text, .is_window = true }, err);
}

int parse_window_option(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	return invocation_select_window(call, option->name, text, err);
}

int parse_moment_option(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	/* A report's conditions ask whether the option was given before any input is open. */
	parameter_set(call, option->name, text_cell(text));
	return add(call, (struct typed_time){ option->name, text, .is_window = false }, err);
}

/* The log may come from a machine in another zone, so the user is told what was assumed. */
static void note_local_time(const struct typed_time *time, const struct extent *extent)
{
	const struct moment *sides[] = { &time->window.from, &time->window.to };

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		char text[DATE_TEXT_SIZE];
		struct error ignored;
		int64_t ns;

		if (sides[i]->kind != MOMENT_DATE || sides[i]->date.has_zone ||
		    sides[i]->date.local_name || moment_place(sides[i], extent, &ns, &ignored) < 0)
			continue;
		message(MESSAGE_NOTE,
			"--%s names no zone, so its %s is taken as this machine's local time, "
			"which makes it %s",
			time->option,
			!time->is_window ? "value"
			: i		 ? "end"
					 : "start",
			date_text(ns + extent->wall_offset_ns, text));
		return;
	}
}

int invocation_place_times(struct invocation *call, const struct input *input,
			   const struct trace_options *options, struct error *err)
{
	enum extent_need need = NEEDS_NO_EXTENT;
	struct extent extent;

	for (size_t i = 0; i < call->times.count; i++)
		need = MAX(need, need_of(call->times.items[i]));
	if (need == NEEDS_NO_EXTENT)
		return 0;
	if (extent_read(&extent, input, options, need == NEEDS_END, err) < 0)
		return -1;
	for (size_t i = 0; i < call->times.count; i++) {
		if (place(call, call->times.items[i], &extent, err) < 0)
			return error_prefix(err, "%s", input->name);
		note_local_time(call->times.items[i], &extent);
	}
	return 0;
}

void invocation_describe_times(const struct invocation *call, struct buffer *text)
{
	for (size_t i = 0; i < call->times.count; i++)
		buffer_printf(text, "%s %s\n", call->times.items[i]->option,
			      call->times.items[i]->text);
}

#include "convert/cut.h"

#include <fnmatch.h>
#include <stdlib.h>

#define EVENTS_BETWEEN_PROGRESS 16384

int cut_open(struct cut *cut, const struct input *input, const struct convert_options *options,
	     unsigned reading, struct error *err)
{
	struct trace_options with_stacks = options->trace;

	with_stacks.stacks = true;
	*cut = (struct cut){ .options = options, .reading = reading };
	cut->trace = trace_open(input, &with_stacks, err);
	return cut->trace ? 0 : -1;
}

void cut_close(struct cut *cut)
{
	trace_close(cut->trace);
	free(cut->verdicts.items);
}

bool cut_is_whole(const struct convert_options *options)
{
	return selection_is_everything(&options->selection) && !options->event_count;
}

static bool is_stack_event(const struct event_type *type)
{
	return event_type_is(type, "ftrace:kernel_stack") ||
	       event_type_is(type, "ftrace:user_stack");
}

bool cut_keeps_stack_events(const struct convert_options *options)
{
	return options->format == CONVERT_TO_TRACEDAT && !options->event_count;
}

bool cut_pattern_matches(const char *pattern, const struct event_type *type)
{
	return !fnmatch(pattern, type->full_name, 0) || !fnmatch(pattern, type->name, 0) ||
	       (type->system && !strcmp(pattern, type->system));
}

bool cut_keeps_type(const struct convert_options *options, const struct event_type *type)
{
	if (is_stack_event(type))
		return cut_keeps_stack_events(options);
	for (size_t i = 0; i < options->event_count; i++)
		if (cut_pattern_matches(options->events[i], type))
			return true;
	return !options->event_count;
}

/* Gives false if none of the gap is inside. Nobody knows how many events a part of one lost. */
static bool clip_gap(const struct selection *selection, struct event *event)
{
	struct event_gap *gap = &event->gap;

	if ((event->cpu >= 0 && !selection_has_cpu(selection, event->cpu)) ||
	    (event->time < selection->from && gap->end <= selection->from))
		return false;
	if (event->time < selection->from || gap->end > selection->to)
		gap->count = NO_VALUE;
	if (gap->end > selection->to)
		gap->end = GAP_OPEN_END;
	event->time = MAX(event->time, selection->from);
	return true;
}

int cut_next(struct cut *cut, struct error *err)
{
	struct event *event = &cut->event;
	const struct convert_options *options = cut->options;
	const struct selection *selection = &options->selection;
	const struct trace *trace = cut->trace;
	int status = trace_next(cut->trace, event, err);

	cut->has_stopped_early = status > 0 && event->time > selection->to;
	if (status <= 0 || cut->has_stopped_early)
		return MIN(status, 0);
	if (++cut->events_read % EVENTS_BETWEEN_PROGRESS == 0)
		options->on_progress(cut->reading * trace->bytes_total + trace->bytes_done,
				     2 * trace->bytes_total);
	cut->is_kept = event->time >= selection->from && selection_has_cpu(selection, event->cpu);
	if (likely(event->kind == EVENT_SAMPLE)) {
		size_t index = event->type->index;

		if (index >= cut->verdicts.count)
			array_extend_to(&cut->verdicts, index + 1);
		if (!cut->verdicts.items[index])
			cut->verdicts.items[index] = cut_keeps_type(options, event->type) ? 1 : -1;
		cut->is_kept &= cut->verdicts.items[index] > 0;
	} else if (event->kind == EVENT_GAP) {
		cut->is_kept = clip_gap(selection, event);
	} else if (event->kind == EVENT_SWITCH) {
		cut->is_kept &= !options->event_count;
	} else {
		/* What names a task or a mapping holds from then on, on every CPU. */
		cut->is_kept = true;
	}
	return 1;
}

#include "formats/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/borrow.h"
#include "formats/message.h"
#include "formats/reader.h"

#define MOST_DAMAGE_WARNINGS 5

static const struct reader *const readers[] = { &perf_reader, &tracedat_reader, &summary_reader,
						&text_reader };

void trace_warn(struct trace *trace, const char *format, ...)
{
	char text[sizeof(((struct error *)NULL)->message)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (size_t i = 0; i < trace->warnings.count; i++)
		if (!strcmp(trace->warnings.items[i], text))
			return;

	const char *copy = arena_strdup(&trace->arena, text);
	const char **slot = copy ? array_push(&trace->warnings) : NULL;

	if (slot)
		*slot = copy;
}

int trace_damage(struct trace *trace, struct error *err)
{
	if (trace->options.strict || err->is_final)
		return -1;
	if (trace->damage_count++ < MOST_DAMAGE_WARNINGS)
		trace_warn(trace, "%s is damaged: %s; reading what is whole", trace->input->name,
			   err->message);
	else
		trace_warn(trace, "%s is damaged in further places", trace->input->name);
	return 0;
}

struct saved_task *trace_save_task(struct trace *trace, int32_t tid)
{
	struct saved_task *task = map_get(&trace->saved_tasks, (uint64_t)tid);

	if (task)
		return task;
	task = arena_alloc(&trace->arena, sizeof(*task));
	if (!task || !map_put(&trace->saved_tasks, (uint64_t)tid, task))
		return NULL;
	task->pid = -1;
	return task;
}

bool trace_state_cpus(struct trace *trace, const struct cpu_list *cpus)
{
	struct cpu_list *kept = (struct cpu_list *)trace->info.cover.cpus;

	if (!kept && !(kept = arena_alloc(&trace->arena, sizeof(*kept))))
		return false;
	*kept = *cpus;
	trace->info.cover.cpus = kept;
	return true;
}

bool trace_state_tid(struct trace *trace, int32_t tid)
{
	int32_t *slot = array_push(&trace->info.cover.tids);

	if (slot)
		*slot = tid;
	return slot;
}

static int start_reader(struct trace *trace, struct error *err)
{
	const struct input *input = trace->input;

	if (input->warning.message[0]) {
		*err = input->warning;
		if (trace_damage(trace, err) < 0)
			return -1;
	}
	if (!input->head_size)
		return error_set(err, "the file is empty");
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (readers[i]->probe(input->head, input->head_size)) {
			trace->reader = readers[i];
			return trace->reader->open(trace, err);
		}
	}
	return error_set(err, "offset 0: " TRACE_UNKNOWN_MESSAGE);
}

struct trace *trace_open(const struct input *input, const struct trace_options *options,
			 struct error *err)
{
	struct trace *trace = calloc(1, sizeof(*trace));

	if (!trace) {
		error_format_final(err, "out of memory");
		return NULL;
	}
	trace->input = input;
	trace->options = *options;
	if (start_reader(trace, err) < 0) {
		error_format_prefix(err, "%s", input->name);
		trace_close(trace);
		return NULL;
	}
	return trace;
}

static int finish_sample(struct trace *trace, struct event *event, struct error *err)
{
	if (event->type->is_unchecked && trace_check_borrowed_format(trace, event, err) < 0)
		return -1;
	return event->type->has_message && message_make(trace, event, err) < 0 ? -1 : 1;
}

int trace_next(struct trace *trace, struct event *event, struct error *err)
{
	int status = trace->reader->next(trace, event, err);

	if (likely(status > 0 && event->type) &&
	    unlikely(event->type->has_message || event->type->is_unchecked))
		status = finish_sample(trace, event, err);
	return likely(status >= 0) ? status : error_prefix(err, "%s", trace->input->name);
}

int trace_read_kallsyms(struct trace *trace, struct buffer *text, struct error *err)
{
	text->size = 0;
	if (!trace->reader->read_kallsyms || trace->reader->read_kallsyms(trace, text, err) == 0)
		return 0;
	text->size = 0;
	error_format_prefix(err, "kernel symbols");
	return trace_damage(trace, err) < 0 ? error_prefix(err, "%s", trace->input->name) : 0;
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	if (trace->reader)
		trace->reader->close(trace);
	message_maker_free(trace->messages);
	type_table_free(&trace->type_table);
	map_free(&trace->saved_tasks);
	map_free(&trace->kernel_strings);
	free(trace->warnings.items);
	free(trace->stated_gaps.items);
	free(trace->info.buffers.items);
	free(trace->info.cover.tids.items);
	free(trace->info.binaries.items);
	arena_free(&trace->arena);
	free(trace);
}

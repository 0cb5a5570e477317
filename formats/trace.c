#include "formats/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "event/print/message.h"
#include "formats/borrow.h"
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
	*array_push(&trace->warnings) = arena_strdup(&trace->arena, text);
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
	map_put(&trace->saved_tasks, (uint64_t)tid, task);
	task->pid = -1;
	return task;
}

void trace_state_cpus(struct trace *trace, const struct cpu_list *cpus)
{
	trace->stated_cpus = *cpus;
	trace->info.cover.cpus = &trace->stated_cpus;
}

void trace_state_tid(struct trace *trace, int32_t tid)
{
	*array_push(&trace->info.cover.tids) = tid;
}

static int start_reader(struct trace *trace, struct error *err)
{
	const struct input *input = trace->input;

	if (error_is_set(&input->warning)) {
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

/* An event that was enabled counts as recorded, even if it never fired. */
static int mark_stated_events(struct trace *trace, struct error *err)
{
	struct type_table *table = &trace->type_table;

	for (size_t i = 0; i < table->types.count; i++) {
		const struct event_type *type = table->types.items[i];

		if (type->format_text &&
		    intern_find(&trace->stated_events, type->full_name, strlen(type->full_name)) &&
		    !type_table_tracepoint(table, (uint16_t)type->id, err) &&
		    trace_damage(trace, err) < 0)
			return -1;
	}
	return 0;
}

struct trace *trace_open(const struct input *input, const struct trace_options *options,
			 struct error *err)
{
	struct trace *trace = allocate(1, sizeof(*trace));

	trace->input = input;
	trace->options = *options;
	if (start_reader(trace, err) < 0 || mark_stated_events(trace, err) < 0) {
		error_format_prefix(err, "%s", input->name);
		trace_close(trace);
		return NULL;
	}
	return trace;
}

/* What a message's addresses are looked up in. */
struct message_lookup {
	struct trace *trace;
	int status; /* -1 once the symbols could not be read, with the cause in `err` */
	struct error *err;
};

static const char *find_symbol(void *context, uint64_t address, uint64_t *offset)
{
	struct message_lookup *lookup = context;
	struct trace *trace = lookup->trace;

	if (!trace->has_read_symbols) {
		trace->has_read_symbols = true;
		lookup->status = trace_read_kallsyms(trace, &trace->symbols.text, lookup->err);
		symtab_parse_kallsyms(&trace->symbols);
		symtab_sort(&trace->symbols);
	}

	const struct symbol *symbol = symtab_find(&trace->symbols, address);

	if (!symbol)
		return NULL;
	*offset = address - symbol->address;
	return symbol->name;
}

static const char *find_string(void *context, uint64_t address)
{
	return map_get(&((struct message_lookup *)context)->trace->kernel_strings, address);
}

static int finish_sample(struct trace *trace, struct event *event, struct error *err)
{
	struct message_lookup lookup = { trace, 0, err };
	const struct print_kernel kernel = { trace->type_table.long_size == 4 ? 4 : 8,
					     trace->type_table.swap, find_symbol, find_string,
					     &lookup };

	if (event->type->is_unchecked && trace_check_borrowed_format(trace, event, err) < 0)
		return -1;
	if (event->type->has_message)
		message_make(event, &kernel, &trace->message);
	return lookup.status < 0 ? -1 : 1;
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

bool trace_try_kallsyms(const struct trace *trace, struct buffer *text)
{
	struct error ignored = { 0 };

	if (trace->reader->read_kallsyms &&
	    trace->reader->read_kallsyms(trace, text, &ignored) == 0)
		return true;
	buffer_free(text);
	return false;
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	merge_free(&trace->merge);
	if (trace->reader)
		trace->reader->close(trace);
	buffer_free(&trace->message);
	symtab_free(&trace->symbols);
	type_table_free(&trace->type_table);
	map_free(&trace->saved_tasks);
	map_free(&trace->kernel_strings);
	map_free(&trace->host_tids);
	free(trace->warnings.items);
	free(trace->stated_gaps.items);
	free(trace->cgroup_moves.items);
	intern_free(&trace->stated_events);
	free(trace->info.stated.holders.items);
	map_free(&trace->info.stated.cgroups);
	map_free(&trace->info.stated.devices);
	map_free(&trace->info.stated.idle_states);
	free(trace->info.buffers.items);
	free(trace->info.cover.tids.items);
	free(trace->info.binaries.items);
	arena_free(&trace->arena);
	free(trace);
}

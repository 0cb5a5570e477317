#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/reader.h"
#include "formats/summary/summary.h"
#include "model/plain_rows.h"
#include "model/read_ahead.h"
#include "store/write/loader.h"

#define EVENTS_BETWEEN_CHECKS 16384

void loader_append(struct loader *loader, const char *name)
{
	row_queue_put_next(&loader->file.queue, table_file_rows(&loader->file, name), &loader->row);
}

void loader_append_at(struct loader *loader, const char *name, int64_t rowid)
{
	row_queue_put(&loader->file.queue, table_file_rows(&loader->file, name), rowid,
		      &loader->row);
}

void loader_warn(struct loader *loader, const char *format, ...)
{
	char text[2 * sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	row_put_text(row_start(&loader->row), text);
	loader_append(loader, "warnings");
}

static void watch_sample(void *context, const struct event *event)
{
	struct loader *loader = context;

	loader->event_count++;
	for (size_t i = 0; i < loader->watchers.count; i++)
		loader->watchers.items[i](loader, event);
	if (loader->wants_events)
		load_event(loader, event);
}

/* A plain event has no call chain and no counts. */
static bool watches_plain(const struct loader *loader)
{
	for (size_t i = 0; i < loader->watchers.count; i++)
		if (loader->watchers.items[i] != note_call_chain &&
		    loader->watchers.items[i] != note_counts)
			return true;
	return loader->wants_events;
}

/* Gives 1 if there may be more events. @ahead may be NULL. */
static int feed_some(struct loader *loader, struct read_ahead *ahead, struct error *err)
{
	struct event_source *source = loader->options->source;
	struct event_row *row = ahead ? &ahead->row : &loader->trace->merge.row;
	struct event_watcher watcher = { watches_plain(loader) ? watch_sample : NULL, loader };
	struct event event;

	for (int left = EVENTS_BETWEEN_CHECKS; left > 0; left--) {
		int status = ahead    ? read_ahead_next(ahead, &event, err)
			     : source ? source->next(loader->model, &event, err)
				      : trace_next(loader->trace, &event, err);

		if (status <= 0)
			return status;
		model_feed(loader->model, &event);
		if (event.kind == EVENT_SAMPLE && (loader->wants_events || loader->watchers.count))
			watch_sample(loader, &event);

		int plain_count = plain_rows_feed(loader->model, row, watcher);

		loader->event_count += watcher.see ? 0 : plain_count;
		left -= plain_count;
	}
	return 1;
}

static int feed_all(struct loader *loader, struct error *err)
{
	const struct load_options *options = loader->options;
	uint64_t bytes_total = loader->trace->bytes_total;
	struct read_ahead *ahead = options->source ? NULL : read_ahead_start(loader->trace);
	int status = 1;

	while (status > 0 && !table_file_has_failed(&loader->file)) {
		status = feed_some(loader, ahead, err);
		if (ahead || loader->trace->helper_threads)
			loader_consider_symbols(loader);
		if (options->on_progress)
			options->on_progress(ahead ? ahead->bytes_done : loader->trace->bytes_done,
					     bytes_total);
	}
	read_ahead_stop(ahead);
	if (status < 0)
		return -1;
	model_count_unheeded(loader->model, &loader->trace->merge.unheeded);
	model_finish(loader->model);
	return 0;
}

static int enable_all_formats(struct type_table *type_table, struct error *err)
{
	for (size_t id = 0; id < type_table->by_id.count; id++)
		if (type_table->by_id.items[id] &&
		    !type_table_tracepoint(type_table, (uint16_t)id, err))
			return -1;
	return 0;
}

/* A function runs if any of the tables that it fills is wanted. */
static bool is_filled(const struct loader *loader, const struct schema_table *table)
{
	for (const struct schema_table *other = schema_tables; table->fill && other->name; other++)
		if (other->fill == table->fill &&
		    (other->is_always || needs_table(loader->needs, other->name)))
			return true;
	return false;
}

static bool is_last_of_its_function(const struct schema_table *table)
{
	for (const struct schema_table *later = table + 1; later->name; later++)
		if (later->fill == table->fill)
			return false;
	return true;
}

static void start_tables(struct loader *loader, int fd)
{
	const struct needs *needs = loader->needs;

	table_file_start(&loader->file, fd);
	loader->file.pages.writer.will_sync = loader->options->will_sync;
	/* With fewer tables, the thread would only take turns with the one that reads ahead. */
	loader->file.queue.wants_thread = needs->everything;
	row_init(&loader->row);
	loader->summings = allocate(schema_table_count, sizeof(*loader->summings));
	for (const struct schema_table *table = schema_tables; table->name; table++) {
		if (needs_table(needs, table->name) || is_filled(loader, table))
			table_file_declare(&loader->file, "TABLE", table->name, table->definition);
		else
			table_file_list_empty(&loader->file, table->name, table->definition);
		if (table->watch && needs_table(needs, table->name))
			*array_push(&loader->watchers) = table->watch;
	}
	/* A connection has TEMP copies of the views, so only `main.` reaches the stored ones. */
	if (needs->everything || needs->names_main)
		for (const struct schema_view *view = schema_views; view->name; view++)
			table_file_declare(&loader->file, "VIEW", view->name, view->definition);
	loader->wants_events = needs->everything || needs->names_events;
	loader->event_totals.selection = loader->options->selection;
	load_facts_start(loader);
}

static void free_loader(struct loader *loader)
{
	for (size_t i = 0; loader->summings && i < schema_table_count; i++) {
		totals_free(&loader->summings[i].whole);
		totals_free(&loader->summings[i].block);
	}
	totals_free(&loader->event_totals);
	free(loader->summings);
	free(loader->watchers.items);
	free(loader->events.items);
	intern_free(&loader->event_table_names);
	early_symbols_take(&loader->early_symbols, &loader->symbols);
	symtab_free(&loader->symbols);
	symtab_free(&loader->lock_symbols);
	buffer_free(&loader->row.body);
	table_file_free(&loader->file);
	model_free(loader->model);
	trace_close(loader->trace);
	arena_free(&loader->arena);
}

static int write_tables(struct loader *loader, const char *fd_name, struct error *err)
{
	if (loader_seek_symbols(loader, err) < 0)
		return -1;
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (is_filled(loader, table) && is_last_of_its_function(table))
			table->fill(loader);
	load_facts_finish(loader);
	if (table_file_finish(&loader->file, SCHEMA_APPLICATION_ID, schema_version, err) < 0)
		return error_prefix(err, "%s", fd_name);
	return 0;
}

/* A trace.dat does not say which events it has before they come, so a format must do. */
static bool may_have_locks(const struct trace *trace)
{
	for (size_t i = 0; i < trace->type_table.types.count; i++)
		if (event_type_is(trace->type_table.types.items[i],
				  class_find("lock")->rules->begin))
			return true;
	return false;
}

/* A lock may be named after its caller, so a trace with locks is read with its call chains. */
static int open_trace(struct loader *loader, const struct input *input, struct error *err)
{
	const struct load_options *options = loader->options;
	struct trace_options reading = options->trace;

	reading.stacks = needs_table(loader->needs, "stacks");
	loader->trace = options->source
				? options->source->open(options->source, input, options, err)
				: trace_open(input, &reading, err);
	if (loader->trace && !options->source && !reading.stacks &&
	    loader_wants_class_trackers(loader) && may_have_locks(loader->trace)) {
		reading.stacks = true;
		trace_close(loader->trace);
		loader->trace = trace_open(input, &reading, err);
	}
	if (!loader->trace)
		return -1;
	if (options->arch)
		loader->trace->info.arch = options->arch;
	return options->all_formats_enabled ? enable_all_formats(&loader->trace->type_table, err)
					    : 0;
}

/* What lasts from the first reading of a trace to the second. */
struct kept_findings {
	struct cover *cover;
	struct buffer kallsyms;
};

/* Gives 1 if the trace must be read again, with the cover that this sets. */
static int read_once(const struct input *input, const struct load_options *options,
		     struct needs *needs, int fd, const char *fd_name, struct kept_findings *kept,
		     struct error *err)
{
	SCOPED(free_loader) struct loader loader = { .options = options, .needs = needs };
	const struct work_class *added = options->added_class;
	struct cover **cover = &kept->cover;

	loader.kallsyms = &kept->kallsyms;
	loader.source_path = input->path;
	if (open_trace(&loader, input, err) < 0)
		return -1;
	loader.model = model_create(loader.trace, *cover);
	loader.model->skips_class_trackers = !loader_wants_class_trackers(&loader);
	if (((added && added->rules->name_field) ||
	     (!loader.model->skips_class_trackers && may_have_locks(loader.trace))) &&
	    loader_offer_symbols(&loader, err) < 0)
		return -1;
	if (added)
		spans_add_class(loader.model, added);
	start_tables(&loader, fd);
	loader_choose_shortcuts(&loader);
	if ((trace_is_summary(loader.trace) ? load_summary : feed_all)(&loader, err) < 0)
		return -1;
	if (!*cover && !trace_is_summary(loader.trace) && (*cover = cover_conclude(loader.model)))
		return 1;
	if (added && spans_check_class(loader.model, added, err) < 0)
		return error_prefix(err, "--%s", added->name);
	return write_tables(&loader, fd_name, err);
}

int load_trace(const struct input *input, const struct load_options *options, struct needs *needs,
	       int fd, const char *fd_name, struct error *err)
{
	struct kept_findings kept = { 0 };
	int status = read_once(input, options, needs, fd, fd_name, &kept, err);

	if (status > 0 && (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0))
		status = error_errno(err, "%s", fd_name);
	else if (status > 0)
		status = read_once(input, options, needs, fd, fd_name, &kept, err);
	cover_free(kept.cover);
	buffer_free(&kept.kallsyms);
	return status;
}

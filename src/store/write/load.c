#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read_ahead.h"
#include "formats/summary/summary.h"
#include "store/write/loader.h"

#define EVENTS_BETWEEN_CHECKS 16384

void loader_fail(struct loader *loader, const char *cause)
{
	if (!loader->file.failed)
		error_format(&loader->file.error, "%s", cause);
	loader->file.failed = true;
}

struct btree *loader_table(struct loader *loader, const char *name)
{
	struct interned *entry = intern(&loader->tables, name, strlen(name));

	if (entry && entry->data)
		return entry->data;

	struct btree *tree = entry ? arena_alloc(&loader->arena, sizeof(*tree)) : NULL;
	struct btree **slot = tree ? array_push(&loader->trees) : NULL;

	if (!slot) {
		loader_fail(loader, "out of memory");
		return NULL;
	}
	tree->file = &loader->file;
	return entry->data = *slot = tree;
}

void loader_append(struct loader *loader, const char *name)
{
	struct btree *tree = loader_table(loader, name);

	if (tree)
		btree_append(tree, &loader->row);
}

void loader_append_at(struct loader *loader, const char *name, int64_t rowid)
{
	struct btree *tree = loader_table(loader, name);

	if (tree)
		btree_append_at(tree, rowid, &loader->row);
}

void loader_warn(struct loader *loader, const char *format, ...)
{
	char text[2 * sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	row_start(&loader->row);
	row_put_text(&loader->row, text);
	loader_append(loader, "warnings");
}

/* 1 if there may be more. @ahead may be NULL. */
static int feed_some(struct loader *loader, struct read_ahead *ahead, struct error *err)
{
	bool takes_events =
		loader->wants_events || loader->wants_counters || loader->wants_event_totals;
	struct event event;

	for (int i = 0; i < EVENTS_BETWEEN_CHECKS; i++) {
		int status = ahead ? read_ahead_next(ahead, &event, err)
				   : trace_next(loader->trace, &event, err);

		if (status <= 0)
			return status;
		model_feed(loader->model, &event);
		if (takes_events && event.kind == EVENT_SAMPLE)
			load_event(loader, &event);
	}
	return 1;
}

static int feed_all(struct loader *loader, struct error *err)
{
	const struct load_options *options = loader->options;
	uint64_t bytes_total = loader->trace->bytes_total;
	struct read_ahead *ahead = read_ahead_start(loader->trace);
	int status = 1;

	while (status > 0 && !loader->file.failed && !loader->model->out_of_memory) {
		status = feed_some(loader, ahead, err);
		if (options->on_progress)
			options->on_progress(ahead ? ahead->bytes_done : loader->trace->bytes_done,
					     bytes_total);
	}
	read_ahead_stop(ahead);
	if (status < 0)
		return -1;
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

/* Copies the schema that SQLite has checked, with the root pages of our tables. */
static int write_schema(struct loader *loader, struct error *err)
{
	sqlite3_stmt *entries =
		sql_prepare(loader->schema, err, "SELECT type, name, sql FROM sqlite_schema");
	struct btree schema = { .file = &loader->file };
	int status = entries ? 0 : -1;

	while (entries && (status = sql_step(entries, err)) > 0) {
		const char *type = sql_text(entries, 0), *name = sql_text(entries, 1);
		struct btree *tree = strcmp(type, "table") != 0 ? NULL : loader_table(loader, name);

		row_start(&loader->row);
		row_put_text(&loader->row, type);
		row_put_text(&loader->row, name);
		row_put_text(&loader->row, name);
		row_put_integer(&loader->row, tree ? btree_finish(tree) : 0);
		row_put_text(&loader->row, sql_text(entries, 2));
		btree_append(&schema, &loader->row);
	}
	sqlite3_finalize(entries);
	if (status == 0)
		return page_file_finish(&loader->file, &schema, SCHEMA_APPLICATION_ID,
					SCHEMA_VERSION, err);
	btree_free(&schema);
	return -1;
}

static int load(struct loader *loader, const struct input *input, const char *fd_name,
		struct error *err)
{
	struct trace_options options = loader->options->trace;

	options.stacks = needs_table(loader->needs, "stacks") ||
			 needs_table(loader->needs, "binaries") || loader->needs->names_events;
	loader->trace = trace_open(input, &options, err);
	if (!loader->trace || (loader->options->all_formats_enabled &&
			       enable_all_formats(&loader->trace->type_table, err) < 0))
		return -1;
	loader->model = model_create(loader->trace);
	if (!loader->model || !row_init(&loader->row))
		return error_no_memory(err);
	load_facts_start(loader);
	load_events_start(loader);
	if ((trace_is_summary(loader->trace) ? load_summary : feed_all)(loader, err) < 0)
		return -1;
	if (loader->model->out_of_memory)
		return error_no_memory(err);
	load_facts_finish(loader);
	load_events_finish(loader);
	load_counters(loader);
	if (load_names(loader, err) < 0)
		return -1;
	load_overview(loader);
	return write_schema(loader, err) < 0 ? error_prefix(err, "%s", fd_name) : 0;
}

static void free_loader(struct loader *loader)
{
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		totals_free(&loader->summings[i].whole);
		totals_free(&loader->summings[i].block);
	}
	for (size_t i = 0; i < loader->trees.count; i++)
		btree_free(loader->trees.items[i]);
	totals_free(&loader->event_totals);
	free(loader->trees.items);
	free(loader->events.items);
	free(loader->stored_comms.items);
	intern_free(&loader->tables);
	intern_free(&loader->event_table_names);
	symtab_free(&loader->symbols);
	buffer_free(&loader->row.body);
	page_file_free(&loader->file);
	model_free(loader->model);
	trace_close(loader->trace);
	arena_free(&loader->arena);
	free(loader);
}

int load_trace(const struct input *input, const struct load_options *options, struct needs *needs,
	       int fd, const char *fd_name, struct error *err)
{
	struct loader *loader = calloc(1, sizeof(*loader));

	if (!loader)
		return error_no_memory(err);
	loader->options = options;
	loader->needs = needs;
	loader->schema = needs_probe(needs, err);
	page_file_start(&loader->file, fd);

	int status = !loader->schema ? -1 : load(loader, input, fd_name, err);

	free_loader(loader);
	return status;
}

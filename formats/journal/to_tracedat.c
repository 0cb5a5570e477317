/* Turns a journal of ftrace pages into a trace.dat. Pages are copied, and never unpacked. */
#include <inttypes.h>

#include "base/containers/arena.h"
#include "base/containers/map.h"
#include "formats/journal/unwrap.h"
#include "formats/private.h"
#include "formats/tracedat/write.h"

struct listed_task {
	int32_t tid;
	int32_t tgid;
	char comm[JOURNAL_COMM_SIZE];
};

struct dat_assembly {
	struct journal *journal;
	struct tracedat_writer *writer;
	struct map latest_options; /* key to struct journal_record */
	struct map tasks;	   /* tid to struct listed_task */
	struct arena arena;
};

static int start_writer(struct dat_assembly *assembly, struct error *err)
{
	struct journal *journal = assembly->journal;
	const struct journal_record *first = journal->records.items;
	struct cursor body;

	if (!journal->records.count || first->type != JOURNAL_FTRACE_CLOCK)
		return error_set(err, "the recording ended before it named its clock");
	if (journal_read_body(journal, first, &body, err) < 0)
		return -1;

	struct tracedat_settings settings = {
		.abi = journal->header.abi,
		.version = 7,
		.compression = journal->header.compression,
		.cpus = first->key,
		.clock = cursor_string(&body),
	};

	if (cursor_check(&body, "clock", err) < 0)
		return -1;
	assembly->writer = tracedat_writer_new(&settings, err);
	return assembly->writer ? 0 : -1;
}

static void take_tasks(struct dat_assembly *assembly, struct cursor *body)
{
	while (cursor_left(body) >= JOURNAL_TASK_SIZE) {
		uint32_t tid = cursor_u32(body);
		struct listed_task *task = map_get(&assembly->tasks, tid);

		if (!task)
			task = arena_alloc(&assembly->arena, sizeof(*task));
		map_put(&assembly->tasks, tid, task);
		task->tid = (int32_t)tid;
		task->tgid = (int32_t)cursor_u32(body);
		memcpy(task->comm, cursor_bytes(body, JOURNAL_COMM_SIZE), JOURNAL_COMM_SIZE - 1);
	}
}

static int take_record(struct dat_assembly *assembly, struct journal_record *record,
		       struct error *err)
{
	struct journal *journal = assembly->journal;
	struct cursor body;

	switch (record->type) {
	case JOURNAL_FTRACE_PAGES:
		return tracedat_writer_add_pages(assembly->writer, TRACEDAT_TOP, record->key,
						 journal->file, record->offset, record->size, err);
	case JOURNAL_FTRACE_SECTION:
		if (journal_read_body(journal, record, &body, err) < 0)
			return -1;
		return tracedat_writer_set_section(assembly->writer, record->key, body.data,
						   body.size, err);
	case JOURNAL_FTRACE_OPTION:
		map_put(&assembly->latest_options, record->key, record);
		return 0;
	case JOURNAL_FTRACE_TASKS:
		if (journal_read_body(journal, record, &body, err) < 0)
			return -1;
		take_tasks(assembly, &body);
		return 0;
	default:
		return 0;
	}
}

static int add_options(struct dat_assembly *assembly, struct error *err)
{
	struct journal *journal = assembly->journal;

	for (size_t i = 0; i < journal->records.count; i++) {
		const struct journal_record *record = &journal->records.items[i];
		struct cursor body;

		if (map_get(&assembly->latest_options, record->key) != record)
			continue;
		if (journal_read_body(journal, record, &body, err) < 0)
			return -1;
		tracedat_writer_add_option(assembly->writer, (uint16_t)record->key, body.data,
					   body.size);
	}
	if (journal->statement.size)
		tracedat_writer_add_option(assembly->writer, TRACEDAT_OPTION_KWORK_STATEMENT,
					   journal->statement.data, journal->statement.size);
	return 0;
}

static int add_tasks(struct dat_assembly *assembly, struct error *err)
{
	SCOPED(tracing_metadata_free)
	struct tracing_metadata meta = { .abi = assembly->journal->header.abi };
	SCOPED(buffer_free) struct buffer tgids = { 0 };

	FOR_EACH_ENTRY(entry, &assembly->tasks) {
		const struct listed_task *task = entry->value;

		if (task->comm[0])
			buffer_printf(&meta.cmdlines, "%" PRId32 " %s\n", task->tid, task->comm);
		if (task->tgid >= 0)
			buffer_printf(&tgids, "%" PRId32 " %" PRId32 "\n", task->tid, task->tgid);
	}
	if (tgids.size)
		tracedat_writer_add_option(assembly->writer, TRACEDAT_OPTION_KWORK_TGIDS,
					   tgids.data, tgids.size);
	return tracedat_writer_build_section(assembly->writer, &meta, TRACEDAT_OPTION_CMDLINES,
					     err);
}

static void assembly_free(struct dat_assembly *assembly)
{
	tracedat_writer_free(assembly->writer);
	map_free(&assembly->latest_options);
	map_free(&assembly->tasks);
	arena_free(&assembly->arena);
}

int journal_to_tracedat(struct journal *journal, int out_fd, struct error *err)
{
	SCOPED(assembly_free) struct dat_assembly assembly = { .journal = journal };

	if (start_writer(&assembly, err) < 0)
		return -1;
	for (size_t i = 0; i < journal->records.count; i++)
		if (take_record(&assembly, &journal->records.items[i], err) < 0)
			return error_prefix(err, "offset %" PRIu64,
					    journal->records.items[i].offset);
	if (add_options(&assembly, err) < 0 || add_tasks(&assembly, err) < 0)
		return -1;
	return tracedat_writer_finish(assembly.writer, out_fd, err);
}

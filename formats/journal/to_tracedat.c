/* Turns a journal of ftrace pages into a trace.dat. Pages are copied, and never unpacked. */
#include <inttypes.h>

#include "base/arena.h"
#include "base/map.h"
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

static int start_writer(struct dat_assembly *conversion, struct error *err)
{
	struct journal *journal = conversion->journal;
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
	conversion->writer = tracedat_writer_new(&settings, err);
	return conversion->writer ? 0 : -1;
}

static int take_tasks(struct dat_assembly *conversion, struct cursor *body, struct error *err)
{
	while (cursor_left(body) >= JOURNAL_TASK_SIZE) {
		uint32_t tid = cursor_u32(body);
		struct listed_task *task = map_get(&conversion->tasks, tid);

		if (!task)
			task = arena_alloc(&conversion->arena, sizeof(*task));
		if (!task || !map_put(&conversion->tasks, tid, task))
			return error_no_memory(err);
		task->tid = (int32_t)tid;
		task->tgid = (int32_t)cursor_u32(body);
		memcpy(task->comm, cursor_bytes(body, JOURNAL_COMM_SIZE), JOURNAL_COMM_SIZE);
		task->comm[JOURNAL_COMM_SIZE - 1] = '\0';
	}
	return 0;
}

static int take_record(struct dat_assembly *conversion, struct journal_record *record,
		       struct error *err)
{
	struct journal *journal = conversion->journal;
	struct cursor body;

	switch (record->type) {
	case JOURNAL_FTRACE_PAGES:
		return tracedat_writer_add_pages(conversion->writer, TRACEDAT_TOP, record->key,
						 journal->file, record->offset, record->size, err);
	case JOURNAL_FTRACE_SECTION:
		if (journal_read_body(journal, record, &body, err) < 0)
			return -1;
		return tracedat_writer_set_section(conversion->writer, record->key, body.data,
						   body.size, err);
	case JOURNAL_FTRACE_OPTION:
		return map_put(&conversion->latest_options, record->key, record)
			       ? 0
			       : error_no_memory(err);
	case JOURNAL_FTRACE_TASKS:
		if (journal_read_body(journal, record, &body, err) < 0)
			return -1;
		return take_tasks(conversion, &body, err);
	default:
		return 0;
	}
}

static int add_options(struct dat_assembly *conversion, struct error *err)
{
	struct journal *journal = conversion->journal;

	for (size_t i = 0; i < journal->records.count; i++) {
		const struct journal_record *record = &journal->records.items[i];
		struct cursor body;

		if (map_get(&conversion->latest_options, record->key) != record)
			continue;
		if (journal_read_body(journal, record, &body, err) < 0 ||
		    tracedat_writer_add_option(conversion->writer, (uint16_t)record->key, body.data,
					       body.size, err) < 0)
			return -1;
	}
	if (!journal->statement.size)
		return 0;
	return tracedat_writer_add_option(conversion->writer, TRACEDAT_OPTION_KWORK_STATEMENT,
					  journal->statement.data, journal->statement.size, err);
}

static int add_tasks(struct dat_assembly *conversion, struct error *err)
{
	const struct journal_header *header = &conversion->journal->header;
	struct tracing_metadata meta = { .abi = header->abi };
	struct buffer tgids = { 0 }, plain = abi_buffer(&header->abi), block = plain;
	struct codec codec = { .kind = header->compression };
	int status = 0;

	for (size_t i = 0; i < conversion->tasks.capacity; i++) {
		const struct listed_task *task = conversion->tasks.slots[i].value;

		if (task && task->comm[0])
			buffer_printf(&meta.cmdlines, "%" PRId32 " %s\n", task->tid, task->comm);
		if (task && task->tgid >= 0)
			buffer_printf(&tgids, "%" PRId32 " %" PRId32 "\n", task->tid, task->tgid);
	}
	tracing_put_section(&plain, &meta, TRACEDAT_OPTION_CMDLINES);
	if (buffer_check(&plain, err) < 0 || buffer_check(&tgids, err) < 0 ||
	    tracedat_pack_block(&codec, plain.data, plain.size, &block, err) < 0 ||
	    tracedat_writer_set_section(conversion->writer, TRACEDAT_OPTION_CMDLINES, block.data,
					block.size, err) < 0 ||
	    (tgids.size &&
	     tracedat_writer_add_option(conversion->writer, TRACEDAT_OPTION_KWORK_TGIDS, tgids.data,
					tgids.size, err) < 0))
		status = -1;
	tracing_metadata_free(&meta);
	buffer_free(&tgids);
	buffer_free(&plain);
	buffer_free(&block);
	codec_free(&codec);
	return status;
}

int journal_to_tracedat(struct journal *journal, int out_fd, struct error *err)
{
	struct dat_assembly conversion = { .journal = journal };
	int status = start_writer(&conversion, err);

	for (size_t i = 0; i < journal->records.count && status == 0; i++) {
		struct journal_record *record = &journal->records.items[i];

		if (take_record(&conversion, record, err) < 0)
			status = error_prefix(err, "offset %" PRIu64, record->offset);
	}
	if (status == 0 && (add_options(&conversion, err) < 0 || add_tasks(&conversion, err) < 0 ||
			    tracedat_writer_finish(conversion.writer, out_fd, err) < 0))
		status = -1;
	tracedat_writer_free(conversion.writer);
	map_free(&conversion.latest_options);
	map_free(&conversion.tasks);
	arena_free(&conversion.arena);
	return status;
}

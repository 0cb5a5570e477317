/* The first pass walks every record of every file, and unpacks the compressed ones. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/files/codec.h"
#include "base/files/inputs.h"
#include "formats/perf/index/scout.h"
#include "formats/perf/read_deferred.h"

#define BLOCK_SIZE ((size_t)256 << 10)

/* Functions here give 0, -1, or this with the message set if the next record cannot be found. */
#define DAMAGED 1

struct walk {
	struct perf_file *perf;
	struct sequence_builder *builder;
	uint32_t file;
	struct file_view block;
	struct perf_scout *scout; /* or NULL */
	uint32_t last_type;
	uint64_t bad_header; /* the offset of one that has stopped the walk */

	struct codec codec;
	uint32_t spool;	     /* the file that unpacked records go to, or 0 */
	struct buffer plain; /* unpacked, and not yet written there */
	size_t plain_walked;
};

/* Gives the file's number. */
static uint32_t add_file(struct perf_file *perf, struct file file)
{
	*array_push(&perf->files) = file;
	return (uint32_t)perf->files.count - 1;
}

static int damaged_at(uint64_t offset, struct error *err)
{
	error_format_prefix(err, "offset %" PRIu64, offset);
	return DAMAGED;
}

static inline int take_record(struct walk *walk, struct perf_record *record, uint32_t file,
			      uint64_t offset, struct error *err)
{
	struct perf_file *perf = walk->perf;

	/* These, and simpleperf's own, may change the attributes that the other thread reads. */
	if (unlikely(record->type == PERF_TOOL_ATTR || record->type == PERF_TOOL_FEATURE ||
		     record->type > INT16_MAX)) {
		perf_scout_free(walk->scout);
		walk->scout = NULL;
	}
	if (likely(perf_place(perf, record, err) == 0) &&
	    (likely(record->type == PERF_RECORD_SAMPLE) ||
	     perf_read_metadata_record(perf, record, offset, err) == 0)) {
		if (record->type == PERF_RECORD_DEFERRED_FRAMES &&
		    deferred_chains_add(perf, record, file, offset, err) < 0)
			return -1;
		sequences_add(walk->builder, record, file, offset);
		return 0;
	}

	/* Its size was sound, so the walk can go on after it. */
	error_format_prefix(err, "%soffset %" PRIu64, file == walk->file ? "" : "unpacked ",
			    offset);
	if (record->type < PERF_TOOL_FIRST)
		sequences_add_damage(walk->builder);
	return trace_damage(perf->trace, err);
}

/* Takes the burst of samples at @bytes, if there is one. Gives its size, or 0. */
static uint32_t take_burst(struct walk *walk, const uint8_t *bytes, size_t room, uint32_t file,
			   uint64_t offset)
{
	const struct sample_burst *burst = file ? NULL : perf_scout_burst_at(walk->scout, offset);
	struct sample_burst measured;

	if (!burst) {
		sample_burst_measure(&measured, walk->perf, bytes, room);
		burst = &measured;
	}
	if (burst->size)
		sequences_add_burst(walk->builder, burst, file, offset);
	return burst->size;
}

static int check_header(const struct perf_record *record, struct error *err)
{
	/* Unknown types are skipped, but no writer uses 0 or more than 16 bits. */
	if (likely(record->size >= PERF_RECORD_HEADER_SIZE && record->type - 1 < UINT16_MAX))
		return 0;
	return error_set(err, "a record of type %u and %u bytes", record->type, record->size);
}

/* Writes out the whole records in `plain`, keeping the start of one that is still to come. */
static int flush_plain(struct walk *walk, struct error *err)
{
	struct file *spool = &walk->perf->files.items[walk->spool];
	struct buffer *plain = &walk->plain;

	if (!walk->plain_walked)
		return 0;
	if (file_append(spool, plain->data, walk->plain_walked, err) < 0)
		return -1;
	if (limit_expansion_exceeded(walk->perf->files.items[walk->file].size, spool->size))
		return error_limit(err, LIMIT_EXPANSION_MESSAGE);
	plain->size -= walk->plain_walked;
	memmove(plain->data, plain->data + walk->plain_walked, plain->size);
	walk->plain_walked = 0;
	return 0;
}

static int walk_plain(struct walk *walk, struct error *err)
{
	uint64_t base = walk->perf->files.items[walk->spool].size;
	struct perf_record record;

	while (walk->plain.size - walk->plain_walked >= PERF_RECORD_HEADER_SIZE) {
		perf_record_init(&record, walk->plain.data + walk->plain_walked, walk->perf->swap);
		if (check_header(&record, err) < 0)
			return DAMAGED;
		if (record.size > walk->plain.size - walk->plain_walked)
			break;

		uint64_t offset = base + walk->plain_walked;
		uint32_t burst_size =
			take_burst(walk, record.bytes, walk->plain.size - walk->plain_walked,
				   walk->spool, offset);

		if (!burst_size && take_record(walk, &record, walk->spool, offset, err) < 0)
			return -1;
		walk->plain_walked += burst_size ? burst_size : record.size;
	}
	return walk->plain_walked >= BLOCK_SIZE ? flush_plain(walk, err) : 0;
}

static int unpack_record(struct walk *walk, const struct perf_record *record, struct error *err)
{
	struct cursor cur = perf_record_body(walk->perf, record, 0);
	uint64_t size =
		record->type == PERF_TOOL_COMPRESSED2 ? cursor_u64(&cur) : cursor_left(&cur);
	struct cursor packed = cursor_slice(&cur, size);
	bool has_more;

	if (cur.failed) {
		error_format(err, "compressed data runs past the end of its record");
		return DAMAGED;
	}
	if (!walk->spool) {
		walk->perf->is_compressed = true;
		walk->spool = add_file(walk->perf, (struct file){ .fd = -1 });
		if (file_open_temporary(&walk->perf->files.items[walk->spool], err) < 0)
			return -1;
	}
	do {
		size_t before = walk->plain.size;

		if (codec_unpack_stream(&walk->codec, &packed, &walk->plain, BLOCK_SIZE, err) < 0)
			return DAMAGED;
		has_more = cursor_left(&packed) || walk->plain.size - before == BLOCK_SIZE;

		int status = walk_plain(walk, err);

		if (status)
			return status;
	} while (has_more);
	return 0;
}

/* Takes a record of perf's own. Two kinds are followed by @extra bytes that their size omits. */
static int take_tool_record(struct walk *walk, struct perf_record *record, uint64_t offset,
			    uint64_t room, uint64_t *extra, struct error *err)
{
	struct cursor cur = perf_record_body(walk->perf, record, 0);

	switch (record->type) {
	case PERF_TOOL_COMPRESSED:
	case PERF_TOOL_COMPRESSED2:
		return unpack_record(walk, record, err);
	case PERF_TOOL_TRACING_DATA:
		/* Old versions of simpleperf keep the data inside the record. */
		if (record->size > 16)
			return take_record(walk, record, walk->file, offset, err);
		*extra = cursor_u32(&cur);
		break;
	case PERF_TOOL_AUXTRACE:
		walk->perf->sample_types |= PERF_SAMPLE_AUX;
		*extra = cursor_u64(&cur);
		break;
	default:
		return take_record(walk, record, walk->file, offset, err);
	}
	if (*extra > room - record->size) {
		error_format(err, "the %" PRIu64 " bytes after this record are cut short", *extra);
		return DAMAGED;
	}
	if (record->type == PERF_TOOL_TRACING_DATA &&
	    perf_read_feature_at(walk->perf, PERF_FEATURE_TRACING_DATA,
				 &walk->perf->files.items[walk->file], offset + record->size,
				 *extra, err) < 0)
		return trace_damage(walk->perf->trace, err);
	return 0;
}

/* Takes the whole records in one block, and moves @offset past them. */
static int walk_block(struct walk *walk, uint64_t *offset, uint64_t end, struct error *err)
{
	size_t size = size_within(end - *offset, PERF_VIEW_SIZE);
	uint64_t at = 0;
	struct perf_record record;

	if (view_move(&walk->block, &walk->perf->files.items[walk->file], *offset, size, err) < 0)
		return -1;
	while (at + PERF_RECORD_HEADER_SIZE <= size) {
		uint64_t here = *offset + at, extra = 0;

		perf_record_init(&record, walk->block.data + at, walk->perf->swap);
		if (check_header(&record, err) < 0) {
			walk->bad_header = here;
			return damaged_at(here, err);
		}
		if (record.size > size - at)
			break;

		uint32_t burst_size =
			take_burst(walk, record.bytes, size - (size_t)at, walk->file, here);

		at += burst_size;
		if (burst_size)
			continue;

		int status =
			likely(record.type < PERF_TOOL_FIRST)
				? take_record(walk, &record, walk->file, here, err)
				: take_tool_record(walk, &record, here, end - here, &extra, err);

		if (unlikely(status))
			return status < 0 ? -1 : damaged_at(here, err);
		at += record.size + extra;
		walk->last_type = record.type;
	}
	if (!at) {
		error_format(err, "the last record is cut short");
		return damaged_at(*offset, err);
	}
	*offset += at;
	return 0;
}

/* Walks up to @end or to damage. After damage, @offset is where to go on, or @end. */
static int walk_part(struct walk *walk, const char *name, uint64_t *offset, uint64_t end,
		     struct error *err)
{
	int status = 0;

	walk->bad_header = end;
	while (*offset < end && status == 0)
		status = walk_block(walk, offset, end, err);
	if (status == 0 && walk->plain.size > walk->plain_walked) {
		error_format(err, "the last compressed record is cut short");
		status = damaged_at(end, err);
	}
	if (status && name)
		error_format_prefix(err, "%s", name);
	if (status != DAMAGED)
		return status;
	if (trace_damage(walk->perf->trace, err) < 0)
		return -1;
	sequences_add_damage(walk->builder);
	/* A zstd stream cannot be entered midway. */
	*offset = walk->spool ? end : walk->bad_header + 4;
	return perf_find_sample(walk->perf, &walk->perf->files.items[walk->file],
				walk->builder->time, offset, end, err);
}

/* Pipe mode states no size, but perf record ends each pass over its buffers with a marker. */
static void check_pipe_end(const struct walk *walk)
{
	const struct perf_file *perf = walk->perf;
	struct trace *trace = perf->trace;
	const char *command = trace->info.command_line;
	bool needs_marker = command && strstr(command, " record ") &&
			    !strstr(command, "--tail-synthesize") && !perf->writes_backward;

	if (perf->is_pipe && !trace->damage_count && walk->last_type != PERF_TOOL_FINISHED_ROUND &&
	    walk->last_type != PERF_RECORD_LOST_SAMPLES &&
	    (needs_marker || !(perf->timed_samples + perf->untimed_samples)))
		trace_warn(trace,
			   "%s may be cut short: it does not end as perf record ends its output",
			   trace->input->name);
}

static void walk_free(struct walk *walk)
{
	perf_scout_free(walk->scout);
	codec_free(&walk->codec);
	view_free(&walk->block);
	buffer_free(&walk->plain);
}

/* @name is that of a file in a folder, else NULL. */
static int walk_file(struct sequence_builder *builder, uint32_t file, const char *name,
		     uint64_t offset, uint64_t end, struct error *err)
{
	SCOPED(walk_free)
	struct walk walk = { .perf = builder->perf,
			     .builder = builder,
			     .file = file,
			     .codec.kind = COMPRESSION_ZSTD };

	if (!file)
		walk.scout = perf_scout_start(walk.perf, offset, end);
	while (offset < end)
		if (walk_part(&walk, name, &offset, end, err) < 0)
			return -1;
	check_pipe_end(&walk);
	return flush_plain(&walk, err);
}

/* perf record --threads puts the kernel's records in data.0, data.1 and so on. */
static int walk_thread_files(struct sequence_builder *builder, const char *folder,
			     struct error *err)
{
	for (unsigned number = 0;; number++) {
		char path[PATH_MAX];
		struct stat status;

		snprintf(path, sizeof(path), "%s/data.%u", folder, number);

		int fd = inputs_add(open(path, O_RDONLY | O_CLOEXEC));

		if (fd < 0)
			return errno == ENOENT ? 0 : error_errno(err, "data.%u", number);

		uint32_t file = add_file(builder->perf, (struct file){ .fd = fd });

		if (fstat(fd, &status) < 0)
			return error_errno(err, "data.%u", number);
		builder->perf->files.items[file].size = (uint64_t)status.st_size;
		if (walk_file(builder, file, strrchr(path, '/') + 1, 0, (uint64_t)status.st_size,
			      err) < 0)
			return -1;
	}
}

int perf_index(struct perf_file *perf, struct error *err)
{
	SCOPED(sequences_free) struct sequence_builder builder = { .perf = perf };
	const char *folder = perf->trace->input->folder;

	if (walk_file(&builder, 0, NULL, perf->data_offset, perf->data_end, err) < 0 ||
	    (folder && walk_thread_files(&builder, folder, err) < 0))
		return -1;
	if (perf->is_unfinished)
		sequences_add_damage(&builder);
	if (copies_remove(&builder.copies, perf, err) < 0)
		return -1;
	sequences_finish(&builder);
	return deferred_chains_finish(perf, err);
}

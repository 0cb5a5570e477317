#include "tests/helper/perf_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "formats/perf/write_packed.h"
#include "formats/perf/write_record.h"
#include "tests/helper/mktrace.h"

/* Compressed records start tiny, so that even a short script splits its samples between them. */
#define FIRST_PIECE 37
#define LARGEST_PIECE 4093
#define WRITE_SIZE (1 << 20)

/* A stream of records on its way into one file. */
struct stream {
	int fd;
	uint64_t size;
	struct perf_packer packer;
	size_t piece;
	struct buffer plain; /* not yet compressed */
	struct buffer ready; /* not yet written */
	struct buffer ring;  /* for --overwrite: records, each followed by its size */
};

static FILE *held;

void hold_record(struct buffer *record, struct held_record about)
{
	if (!held) {
		struct file file;

		must(file_open_temporary(&file, &failure));
		held = allocated(fdopen(file.fd, "w+"));
	}
	about.size = record->size;
	if (!fwrite(&about, sizeof(about), 1, held) || !fwrite(record->data, about.size, 1, held))
		must(error_errno(&failure, "cannot write a temporary file"));
	record->size = 0;
}

static bool next_record(struct held_record *about, uint8_t *record)
{
	if (!held || !fread(about, sizeof(*about), 1, held) || !fread(record, about->size, 1, held))
		return false;
	if (about->empty_chain_offset && !(about->attr->sample_type & PERF_SAMPLE_CALLCHAIN)) {
		uint8_t *chain = record + about->empty_chain_offset;

		about->size -= 8;
		memmove(chain, chain + 8, about->size - about->empty_chain_offset);
		store_unsigned(record + 6, 2, about->size, abi_buffer(&settings.abi).swap);
	}
	return true;
}

static void write_buffer(int fd, struct buffer *bytes)
{
	must(write_all(fd, bytes->data, bytes->size, &failure));
	bytes->size = 0;
}

static void write_ready(struct stream *stream)
{
	stream->size += stream->ready.size;
	write_buffer(stream->fd, &stream->ready);
}

static void pack_plain(struct stream *stream)
{
	must(perf_pack(&stream->packer, stream->plain.data, stream->plain.size, &stream->ready,
		       &failure));
	stream->plain.size = 0;
	stream->piece = MIN(stream->piece + 2, LARGEST_PIECE);
}

static void put_record(struct stream *stream, const uint8_t *record, size_t size, bool from_kernel)
{
	if (!from_kernel || settings.compression == COMPRESSION_NONE) {
		if (stream->plain.size)
			pack_plain(stream);
		buffer_put(&stream->ready, record, size);
		size = 0;
	}
	for (size_t step; size; record += step, size -= step) {
		step = MIN(size, stream->piece - stream->plain.size);
		buffer_put(&stream->plain, record, step);
		if (stream->plain.size == stream->piece)
			pack_plain(stream);
	}
	if (stream->ready.size >= WRITE_SIZE)
		write_ready(stream);
}

static void put_newest_first(struct stream *to, struct buffer *ring)
{
	while (ring->size) {
		size_t size = load_u16(ring->data + ring->size - 2, false);

		ring->size -= size + 2;
		put_record(to, ring->data + ring->size, size, true);
	}
}

/* streams[0] is the main file, and the rest are the CPUs. */
static struct stream *stream_for(struct stream *streams, int32_t cpu)
{
	return &streams[settings.threads ? cpu + 1 : 0];
}

static void distribute_records(struct stream *streams)
{
	static uint8_t record[UINT16_MAX];
	struct held_record about;

	if (held && fseek(held, 0, SEEK_SET) < 0)
		must(error_errno(&failure, "cannot write a temporary file"));
	while (next_record(&about, record)) {
		if (settings.overwrite && about.cpu >= 0) {
			buffer_put(&streams[about.cpu + 1].ring, record, about.size);
			buffer_put_unsigned(&streams[about.cpu + 1].ring, 2, about.size);
		} else {
			put_record(stream_for(streams, about.cpu), record, about.size,
				   about.cpu >= 0);
		}
	}
	for (uint32_t cpu = 0; cpu < settings.cpus; cpu++)
		put_newest_first(stream_for(streams, (int32_t)cpu), &streams[cpu + 1].ring);
	/* perf takes a data size of 0 for a killed recording. */
	if (!streams->size && !streams->ready.size && !streams->plain.size)
		perf_put_round(&streams->ready);
}

static struct stream *open_streams(void)
{
	struct stream *streams = allocate(settings.cpus + 1, sizeof(*streams));
	uint32_t type = settings.compressed2 ? PERF_TOOL_COMPRESSED2 : PERF_TOOL_COMPRESSED;
	char path[PATH_MAX];

	if (settings.threads)
		mkdir(settings.path, 0755);
	for (uint32_t i = 0; i <= settings.cpus; i++) {
		snprintf(path, sizeof(path), i ? "%s/data.%u" : "%s/data", settings.path, i - 1);
		streams[i] = (struct stream){ .fd = -1,
					      .packer = { .record_type = type, .level = 1 },
					      .piece = FIRST_PIECE,
					      .ready = abi_buffer(&settings.abi) };
		if (settings.threads || !i)
			streams[i].fd = create_output(settings.threads ? path : settings.path);
	}
	return streams;
}

static void drain_stream(struct stream *stream)
{
	pack_plain(stream);
	write_ready(stream);
	perf_packer_free(&stream->packer);
	buffer_free(&stream->plain);
	buffer_free(&stream->ready);
	buffer_free(&stream->ring);
}

void write_perf_file(struct perf_header *header)
{
	struct buffer bytes = abi_buffer(&settings.abi);
	struct stream *streams = open_streams();

	if (settings.compression != COMPRESSION_NONE)
		perf_header_set_compressed(header, 1, 1 << 20);
	if (settings.threads)
		buffer_put_unsigned(perf_header_feature(header, PERF_FEATURE_DIR_FORMAT), 8, 1);
	if (settings.pipe)
		must(perf_put_pipe_head(&bytes, header, &failure));
	else
		perf_put_head(&bytes, header, 0);
	write_buffer(streams->fd, &bytes);
	distribute_records(streams);
	for (uint32_t i = 0; i <= settings.cpus; i++)
		drain_stream(&streams[i]);
	if (!settings.pipe) {
		perf_put_tail(&bytes, header, streams->size);
		write_buffer(streams->fd, &bytes);
		if (lseek(streams->fd, 0, SEEK_SET) < 0)
			must(error_errno(&failure, "%s", settings.path));
		perf_put_head(&bytes, header, streams->size);
		write_buffer(streams->fd, &bytes);
	}
	buffer_free(&bytes);
	free(streams);
}

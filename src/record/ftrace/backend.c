/* The ftrace back end: ring-buffer pages, cleared of stale bytes and compressed, into the journal.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "formats/tracedat/write.h"
#include "record/ftrace/merge.h"
#include "record/ftrace/metadata.h"
#include "record/ftrace/names.h"
#include "record/ftrace/setup.h"
#include "record/host/symbols.h"

#define CHUNK_SIZE (256U << 10)
#define PAGES_PER_READ 16

struct cpu_buffer {
	int cpu;
	int fd;
	bool caught_up;
	bool is_watched;
};

struct ftrace {
	struct instance instance;
	ARRAY(struct cpu_buffer) buffers;
	struct trace_abi abi;
	struct padding padding;
	struct codec codec;
	struct buffer pages, block;
	struct task_names names;
	module_list modules;
	bool stopped;
};

/* A CPU gets its buffer when it first comes online, and poll() fails on it until then. */
static void watch_buffer(struct recording *recording, struct cpu_buffer *buffer)
{
	if (!buffer->is_watched && !recording->options->ring_size)
		recording_watch(recording, buffer->fd);
	buffer->is_watched = true;
}

static int open_buffer(struct recording *recording, int cpu, struct error *err)
{
	struct ftrace *ftrace = recording->state;
	bool online = cpu_list_has(&recording->cpus, cpu);
	int fd = instance_open_pages(&ftrace->instance, cpu, err);

	if (fd < 0)
		return online ? -1 : 0;

	struct cpu_buffer *buffer = array_push(&ftrace->buffers);

	*buffer = (struct cpu_buffer){ .cpu = cpu, .fd = fd };
	if (online)
		watch_buffer(recording, buffer);
	return 0;
}

static int ftrace_open(struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	struct ftrace *ftrace = recording->state = allocate(1, sizeof(*ftrace));
	struct cpu_list possible;

	ftrace->codec = (struct codec){ .kind = options->compression, .level = options->level };
	if (system_cpus(options->sysfs, "possible", &possible, err) < 0 ||
	    instance_create(&ftrace->instance, recording->plan->tracepoints.folder,
			    INSTANCE_OF_EVENTS, err) < 0 ||
	    ftrace_set_up(&ftrace->instance, recording, err) < 0)
		return -1;

	/* Offline CPUs are included, in case they come up. */
	const struct cpu_list *cpus = options->cpus.highest < 0 ? &possible : &options->cpus;

	for (int cpu = 0; cpu <= cpus->highest; cpu++)
		if (cpu_list_has(cpus, cpu) && open_buffer(recording, cpu, err) < 0)
			return -1;
	modules_update(&ftrace->modules);
	if (ftrace_journal_begin(recording, &ftrace->instance, recording->cpus.highest + 1,
				 &ftrace->codec, &ftrace->abi, &ftrace->padding, err) < 0 ||
	    ftrace_journal_symbols(recording, &ftrace->abi, &ftrace->codec, err) < 0 ||
	    task_names_read_proc(&ftrace->names, err) < 0)
		return -1;
	return task_names_journal(&ftrace->names, recording->journal, err);
}

static int ftrace_start(struct recording *recording, struct error *err)
{
	const struct ftrace *ftrace = recording->state;

	return instance_write(&ftrace->instance, "tracing_on", "1", err);
}

/* The statistics end with "now ts: SECONDS.MICROSECONDS", or a bare count for a clock of ticks. */
static int64_t ftrace_read_clock(const struct recording *recording)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const struct ftrace *ftrace = recording->state;
	struct error ignored;
	const char *text =
		instance_statistics(&ftrace->instance, recording->cpus.highest, &arena, &ignored);
	const char *now = text ? strstr(text, "now ts:") : NULL;

	if (!now || !strchr(now, '.'))
		return NO_VALUE;
	return (int64_t)(number_after(now, ":") * NS_PER_SECOND + number_after(now, ".") * 1000);
}

static int ftrace_stop(struct recording *recording, struct error *err)
{
	struct ftrace *ftrace = recording->state;

	ftrace->stopped = true;
	return instance_write(&ftrace->instance, "tracing_on", "0", err);
}

/* The kernel gives one page for each read, but takes many reads in one readv(). */
static int read_chunk(struct ftrace *ftrace, struct cpu_buffer *buffer, struct error *err)
{
	size_t page_size = ftrace->abi.page_size;
	size_t wanted = MAX(CHUNK_SIZE / page_size, 1);

	ftrace->pages.size = 0;
	while (wanted && !buffer->caught_up) {
		size_t count = MIN(wanted, PAGES_PER_READ);
		uint8_t *room = buffer_reserve(&ftrace->pages, count * page_size);
		struct iovec pages[PAGES_PER_READ];

		for (size_t i = 0; i < count; i++)
			pages[i] = (struct iovec){ room + i * page_size, page_size };

		ssize_t got = readv(buffer->fd, pages, (int)count);

		/* A CPU that has never been online has no buffer. */
		if (got < 0 && errno != EAGAIN && errno != ENODEV && errno != EINTR)
			return error_errno(err, "cannot read the events of CPU %d", buffer->cpu);
		got = MAX(got, 0);
		if ((size_t)got % page_size)
			return error_set(err, "CPU %d gave %zd bytes, not whole pages of %zu",
					 buffer->cpu, got, page_size);
		ftrace->pages.size += (size_t)got;
		/* At the end only an empty read proves that nothing is left. */
		buffer->caught_up = ftrace->stopped ? !got : (size_t)got < count * page_size;
		wanted -= count;
	}
	return 0;
}

/*
 * Markers are read before the chunk and after it. If the chunk empties the buffer, no event can
 * still precede those of the first reading. The second finds those that lie among its events.
 */
static int read_with_markers(struct recording *recording, struct cpu_buffer *buffer,
			     struct error *err)
{
	struct ftrace *ftrace = recording->state;
	struct marker_queue *queue = markers_queue(&recording->markers, buffer->cpu);

	if (!queue || buffer->caught_up)
		return read_chunk(ftrace, buffer, err);
	if (markers_read(recording, queue, err) < 0)
		return -1;

	size_t count = queue->waiting.count;
	uint64_t latest = count ? queue->waiting.items[count - 1].time : 0;

	if (read_chunk(ftrace, buffer, err) < 0 || markers_read(recording, queue, err) < 0)
		return -1;
	return merge_markers(&ftrace->pages, &ftrace->abi, queue, buffer->caught_up ? latest : 0,
			     err);
}

static int journal_chunk(struct recording *recording, struct cpu_buffer *buffer, struct error *err)
{
	struct ftrace *ftrace = recording->state;

	if (read_with_markers(recording, buffer, err) < 0)
		return -1;
	if (!ftrace->pages.size)
		return 0;
	ftrace->block.size = 0;
	watch_buffer(recording, buffer);
	padding_clear(&ftrace->padding, &ftrace->pages, &ftrace->abi);
	if (tracedat_pack_block(&ftrace->codec, ftrace->pages.data, ftrace->pages.size,
				&ftrace->block, err) < 0)
		return -1;
	return journal_add_buffer(recording->journal, JOURNAL_FTRACE_PAGES, buffer->cpu,
				  &ftrace->block, err);
}

/*
 * CPUs take turns, so that a busy one cannot starve the rest. One that fills its buffer as fast
 * as we read is left after a buffer's worth, or signals would never be seen.
 */
static int ftrace_drain(struct recording *recording, struct error *err)
{
	struct ftrace *ftrace = recording->state;
	uint64_t turns =
		ftrace->stopped ? UINT64_MAX : recording->buffer_size / CHUNK_SIZE * 9 / 8 + 2;

	for (size_t i = 0; i < ftrace->buffers.count; i++)
		ftrace->buffers.items[i].caught_up = false;
	for (bool more = true; more && turns; turns--) {
		more = false;
		for (size_t i = 0; i < ftrace->buffers.count; i++) {
			if (journal_chunk(recording, &ftrace->buffers.items[i], err) < 0)
				return -1;
			more |= !ftrace->buffers.items[i].caught_up;
		}
	}
	return 0;
}

static int ftrace_save(struct recording *recording, struct error *err)
{
	struct ftrace *ftrace = recording->state;

	if (ftrace_drain(recording, err) < 0 ||
	    (recording->options->ring_size && task_names_read_proc(&ftrace->names, err) < 0))
		return -1;
	task_names_read_saved(&ftrace->names, recording->plan->tracepoints.folder);
	return task_names_journal(&ftrace->names, recording->journal, err);
}

static int ftrace_conclude(struct recording *recording, struct error *err)
{
	struct ftrace *ftrace = recording->state;

	recording->events = recording->lost = recording->overwritten = 0;
	for (size_t i = 0; i < ftrace->buffers.count; i++)
		if (ftrace_journal_statistics(recording, &ftrace->instance,
					      ftrace->buffers.items[i].cpu, err) < 0)
			return -1;
	if (modules_update(&ftrace->modules) &&
	    ftrace_journal_symbols(recording, &ftrace->abi, &ftrace->codec, err) < 0)
		return -1;
	task_names_read_tgids(&ftrace->names, recording->plan->tracepoints.folder);
	return task_names_journal(&ftrace->names, recording->journal, err);
}

static void ftrace_close(struct recording *recording)
{
	struct ftrace *ftrace = recording->state;

	for (size_t i = 0; i < ftrace->buffers.count; i++)
		close(ftrace->buffers.items[i].fd);
	instance_destroy(&ftrace->instance);
	free(ftrace->buffers.items);
	padding_free(&ftrace->padding);
	codec_free(&ftrace->codec);
	buffer_free(&ftrace->pages);
	buffer_free(&ftrace->block);
	task_names_free(&ftrace->names);
	free(ftrace->modules.items);
}

const struct backend ftrace_backend = {
	.name = "ftrace",
	.default_output = "trace.dat",
	.open = ftrace_open,
	.start = ftrace_start,
	.read_clock = ftrace_read_clock,
	.drain = ftrace_drain,
	.save = ftrace_save,
	.stop = ftrace_stop,
	.conclude = ftrace_conclude,
	.close = ftrace_close,
};

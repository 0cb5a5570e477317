/*
 * The perf back end: the kernel's records, compressed as they are, into the journal.
 *
 * Each CPU has one ring, which a dummy event owns and all the CPU's events write to. The kernel
 * ends those events when the CPU goes offline, so a check twice a second closes and reopens them:
 *
 *   time    1.0     1.2          1.3      1.5      1.8     2.0
 *   CPU             last record  offline           online
 *   check   intact                        broken           reopens the events
 *   gap             starts                                 ends
 *
 * A gap starts at the CPU's last sign of life, which is its last record or an intact check. With -p
 * the events belong to tasks, outlive a CPU's absence, and need none of this.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/messages.h"
#include "formats/perf/write_packed.h"
#include "formats/perf/write_record.h"
#include "record/host/hotplug.h"
#include "record/perf/existing.h"
#include "record/perf/marker_samples.h"
#include "record/perf/metadata.h"
#include "record/perf/readings.h"
#include "record/perf/ring.h"

#define CHUNK_SIZE (LARGEST_PERF_CHUNK / 2)
/* zstd is slower once a frame has outgrown its window, so one ends before a chunk could do that. */
#define WINDOW_LOG 21
#define FULL_FRAME ((1U << WINDOW_LOG) - CHUNK_SIZE)
#define LARGEST_RING (1U << 30)
/* The shares of one CPU's buffer that wake us, and that a --ring keeps. */
#define WAKE_SHARE(size) ((size) / 8)
#define KEPT_SHARE(size) ((size) / 4 * 3)

/*
 * Records repeat in long runs, which level 3 finds better than level 1. With tables that stay in
 * the CPU's cache, it is as fast too.
 */
static const struct zstd_tuning usual_tuning = {
	.window = WINDOW_LOG, .long_matches = 15, .short_matches = 10, .shortest_match = 7
};

struct perf {
	struct event_set set;
	ARRAY(struct record_ring) rings;
	struct time_window window;
	struct hotplug hotplug;
	uint64_t checked_at; /* the CPUs that are being recorded were still online then */
	bool has_noted_refusal;
	struct perf_packer packer;
	size_t frame_size; /* the plain bytes of the open frame, without those that are held */
	ring_parts taken;
	struct buffer records, packed; /* The records follow what the packer holds. */
	struct buffer readings;	       /* not yet journalled */
	uint64_t reading_count;
	module_list modules;
};

static int pack_records(struct perf *perf, struct error *err)
{
	struct perf_packer *packer = &perf->packer;
	const struct buffer *records = &perf->records;

	perf->packed.size = 0;
	for (size_t at = 0, step; at < records->size || packer->held; at += step) {
		step = MIN(records->size - at, LARGEST_PERF_CHUNK - UINT16_MAX - packer->held);
		perf->frame_size += packer->held + step;
		packer->whole_frames = packer->tuning && perf->frame_size >= FULL_FRAME;
		if (packer->whole_frames)
			perf->frame_size = 0;
		if (perf_pack(packer, step ? records->data + at : NULL, step, &perf->packed, err) <
		    0)
			return -1;
	}
	return 0;
}

/* Moves what the packer holds, and `records`, to the journal. */
static int journal_records(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;
	bool packs = recording->options->compression == COMPRESSION_ZSTD;
	const struct buffer *stored = packs ? &perf->packed : &perf->records;
	int status = packs ? pack_records(perf, err) : 0;

	if (status == 0 && stored->size)
		status = journal_add_buffer(recording->journal, JOURNAL_PERF_RECORDS, 0, stored,
					    err);
	perf->records.size = 0;
	return status;
}

/* The packer reads the kernel's buffer itself, which spares a copy of every record. */
static int add_taken(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;
	bool packs = recording->options->compression == COMPRESSION_ZSTD;

	if (packs && perf->records.size && journal_records(recording, err) < 0)
		return -1;
	for (size_t i = 0; i < perf->taken.count; i++) {
		const struct iovec *part = &perf->taken.items[i];

		if (!packs)
			buffer_put(&perf->records, part->iov_base, part->iov_len);
		else if (perf_pack_hold(&perf->packer, part->iov_base, part->iov_len, err) < 0)
			return -1;
	}
	return 0;
}

/*
 * A ring's size is a power of two. A size from -m is rounded up. The default and the share of a
 * --ring are upper limits, so they are rounded down.
 */
static size_t ring_size_for(const struct recording *recording)
{
	size_t size = (size_t)sysconf(_SC_PAGESIZE);

	while (size < LARGEST_RING &&
	       (recording->options->buffer_size ? size : 2 * size - 1) < recording->buffer_size)
		size *= 2;
	return size;
}

static struct record_ring *ring_of(const struct perf *perf, int cpu)
{
	for (size_t i = 0; i < perf->rings.count; i++)
		if (perf->rings.items[i].cpu == cpu)
			return &perf->rings.items[i];
	return NULL;
}

static void unmap_rings(struct perf *perf)
{
	for (size_t i = 0; i < perf->rings.count; i++)
		ring_unmap(&perf->rings.items[i]);
	perf->rings.count = 0;
}

/* Maps a ring for each of the dummy's CPUs that has none. A failure gives false and sets errno. */
static bool map_rings(struct perf *perf, size_t size)
{
	const struct opened_event *dummy = event_set_dummy(&perf->set);

	for (size_t i = 0; i < dummy->counters.count; i++) {
		const struct counter *counter = &dummy->counters.items[i];
		struct record_ring ring;

		if (ring_of(perf, counter->cpu))
			continue;
		if (!ring_map(&ring, counter->cpu, counter->fd, size, perf->set.has_addresses))
			return false;
		ring.owner_id = counter->id;
		*array_push(&perf->rings) = ring;
	}
	return true;
}

/*
 * Without CAP_IPC_LOCK little memory may be locked, so the default size shrinks until it fits. The
 * mark at which the kernel wakes us shrinks with it.
 */
static int open_rings(struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;
	struct perf *perf = recording->state;

	for (size_t size = ring_size_for(recording);; size /= 2) {
		recording->buffer_size = size;
		if (event_set_open_dummy(&perf->set, WAKE_SHARE(size), err) < 0)
			return -1;
		if (map_rings(perf, size))
			return 0;
		if (options->buffer_size || options->ring_size ||
		    size <= (size_t)sysconf(_SC_PAGESIZE))
			return error_errno(
				err,
				"cannot lock buffers of %zu KiB on each CPU; give a smaller "
				"%s, or raise kernel.perf_event_mlock_kb",
				size >> 10, options_size_flag(options));
		unmap_rings(perf);
	}
}

/* Points the new counters at their CPUs' rings. */
static int connect_counters(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;

	for (size_t i = 0; i < perf->set.events.count; i++) {
		const struct opened_event *event = &perf->set.events.items[i];

		for (size_t j = event->first_new; !event->is_counted && j < event->counters.count;
		     j++) {
			const struct counter *counter = &event->counters.items[j];
			const struct record_ring *ring = ring_of(perf, counter->cpu);

			if (!ring)
				return error_set(err, "%s samples on CPU %d: add that to -C",
						 event->planned->name, counter->cpu);
			if (ring->owner_id != counter->id &&
			    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
				return error_errno(err, "cannot give %s a buffer",
						   event->planned->name);
			/* Any of a buffer's events wakes us, but only while its thread lives. */
			if (event == event_set_dummy(&perf->set))
				recording_watch(recording, counter->fd);
		}
	}
	return 0;
}

/* Journals the kernel's symbols and maps at the start, and again if modules have been loaded. */
static int journal_kernel(struct recording *recording, bool is_first, struct error *err)
{
	SCOPED(symtab_free) struct symtab symbols = { 0 };
	struct perf *perf = recording->state;
	size_t new_modules = modules_update(&perf->modules);

	if (!new_modules && !is_first)
		return 0;
	symbols_read(&symbols.text, plan_names_data(recording->plan));
	if (perf_journal_symbols(recording, &symbols.text, err) < 0)
		return -1;
	if (is_first) {
		symtab_parse_kallsyms(&symbols);
		existing_put_kernel(&perf->records, &symbols);
	}
	existing_put_modules(&perf->records, &perf->modules, new_modules);
	return journal_records(recording, err);
}

static int journal_tasks(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;

	if (existing_put_tasks(&perf->records, &perf->set, err) < 0)
		return -1;
	return journal_records(recording, err);
}

static int perf_open(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state = allocate(1, sizeof(*perf));

	perf->packer = (struct perf_packer){ .record_type = PERF_TOOL_COMPRESSED,
					     .level = recording->options->level };
	if (perf->packer.level == USUAL_PERF_LEVEL)
		perf->packer.tuning = &usual_tuning;
	if (!recording->options->pids.count)
		hotplug_start(&perf->hotplug, recording->options, &recording->cpus);
	if (event_set_init(&perf->set, recording, err) < 0 || open_rings(recording, err) < 0 ||
	    event_set_open_planned(&perf->set, err) < 0 || connect_counters(recording, err) < 0 ||
	    perf_journal_begin(recording, &perf->set, err) < 0 ||
	    journal_kernel(recording, true, err) < 0)
		return -1;
	/* Tasks are listed with the dummy on, so that none can start unseen in between. */
	if (opened_event_switch(event_set_dummy(&perf->set), true, err) < 0)
		return -1;
	return recording->options->ring_size ? 0 : journal_tasks(recording, err);
}

static uint64_t now(const struct perf *perf)
{
	return (uint64_t)clock_ns(perf->set.clock);
}

static int perf_start(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;

	if (event_set_switch(&perf->set, false, true, err) < 0)
		return -1;
	perf->window = (struct time_window){ now(perf), UINT64_MAX };
	perf->checked_at = perf->window.start;
	/*
	 * Events with running totals start last. If one of their samples fell before the window and
	 * were dropped, the next would take its counts.
	 */
	return event_set_switch(&perf->set, true, true, err);
}

static int perf_tick(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;
	size_t before = perf->readings.size;
	int64_t count = readings_put(&perf->readings, &perf->set, err);

	if (count < 0)
		return -1;
	perf->reading_count += (uint64_t)count;
	/* Readings are running totals, so a --ring loses no count with its oldest ones. */
	if (recording->options->ring_size)
		perf->reading_count -=
			readings_trim(&perf->readings, MAX(WAKE_SHARE(recording->buffer_size),
							   perf->readings.size - before));
	return 0;
}

static void close_cpu(struct recording *recording, int cpu)
{
	struct perf *perf = recording->state;
	const struct opened_event *dummy = event_set_dummy(&perf->set);
	struct record_ring *ring = ring_of(perf, cpu);
	uint64_t lost = event_set_lost(&perf->set, cpu);

	for (size_t i = 0; i < dummy->counters.count; i++)
		if (dummy->counters.items[i].cpu == cpu)
			recording_unwatch(recording, dummy->counters.items[i].fd);
	event_set_drop_cpu(&perf->set, cpu);
	if (ring)
		ring->lost_by_closed += lost - event_set_lost(&perf->set, cpu);
}

static int begin_outage(struct recording *recording, int cpu, struct error *err)
{
	struct perf *perf = recording->state;
	struct record_ring *ring = ring_of(perf, cpu);
	uint64_t start = MAX(MAX(perf->checked_at, ring->outage.end), ring_last_time(ring));

	/* Events that are only counted get a last reading before they are closed. */
	if (perf_tick(recording, err) < 0)
		return -1;
	close_cpu(recording, cpu);
	ring->outage = (struct time_window){ start, UINT64_MAX };
	return journal_add_offline(recording->journal, cpu, (int64_t)start, true, err);
}

/* The events start in the same order as in perf_start(), and for the same reason. */
static int reopen_cpu(struct recording *recording, int cpu, struct error *err)
{
	struct perf *perf = recording->state;

	if (event_set_add_cpu(&perf->set, cpu, err) < 0)
		return -1;
	if (!map_rings(perf, recording->buffer_size))
		return error_errno(err, "cannot lock its buffer; raise kernel.perf_event_mlock_kb");
	if (connect_counters(recording, err) < 0 ||
	    perf_journal_new_counters(recording, &perf->set, err) < 0 ||
	    event_set_switch(&perf->set, false, true, err) < 0)
		return -1;
	ring_of(perf, cpu)->outage.end = now(perf);
	return event_set_switch(&perf->set, true, true, err);
}

/* If the kernel refuses the events, the other CPUs go on, and the next check tries again. */
static int end_outage(struct recording *recording, int cpu, struct error *err)
{
	struct perf *perf = recording->state;
	struct error cause;

	if (!ring_of(perf, cpu) && journal_add_offline(recording->journal, cpu,
						       (int64_t)perf->window.start, true, err) < 0)
		return -1;
	if (reopen_cpu(recording, cpu, &cause) == 0)
		return journal_add_offline(recording->journal, cpu,
					   (int64_t)ring_of(perf, cpu)->outage.end, false, err);
	if (!perf->has_noted_refusal)
		note("CPU %d has come online, but is not yet recorded: %s", cpu, cause.message);
	perf->has_noted_refusal = true;
	close_cpu(recording, cpu);
	hotplug_forget(&perf->hotplug, cpu);
	return 0;
}

static int perf_check_cpus(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;
	uint64_t time = now(perf);
	struct cpu_changes changes;

	if (hotplug_check(&perf->hotplug, &changes, err) < 0)
		return -1;
	for (int cpu = 0; cpu <= MAX(changes.left.highest, changes.came.highest); cpu++)
		if ((cpu_list_has(&changes.left, cpu) && begin_outage(recording, cpu, err) < 0) ||
		    (cpu_list_has(&changes.came, cpu) && end_outage(recording, cpu, err) < 0))
			return -1;
	perf->checked_at = time;
	return 0;
}

static int perf_stop(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;

	if (perf_check_cpus(recording, err) < 0)
		return -1;
	perf->window.end = now(perf);
	if (event_set_switch(&perf->set, true, false, err) < 0 ||
	    event_set_switch(&perf->set, false, false, err) < 0)
		return -1;
	return perf_tick(recording, err);
}

static void put_loss(struct perf *perf, const struct record_ring *ring, uint64_t time,
		     uint64_t count)
{
	struct perf_origin origin = { ring->owner_id, time, -1, -1, (uint32_t)ring->cpu };

	perf_put_lost(&perf->records, &origin, count);
}

static int put_markers(struct recording *recording, const struct record_ring *ring,
		       struct marker_queue *queue, uint64_t until, struct error *err)
{
	struct perf *perf = recording->state;

	for (const struct marker *marker; (marker = marker_queue_take(queue, until));) {
		if (marker->lost)
			put_loss(perf, ring, marker->time, (uint64_t)MAX(marker->lost, 1));
		if (marker_put_sample(&perf->records, &perf->set, marker, queue->cpu, err) < 0)
			return -1;
	}
	return 0;
}

/* The oldest waiting record ends a gap. The markers before the gap are kept, and those in it go. */
static int pass_gap(struct recording *recording, const struct record_ring *ring,
		    struct marker_queue *queue, struct error *err)
{
	if (put_markers(recording, ring, queue, ring->taken_until, err) < 0)
		return -1;
	marker_queue_drop(queue, ring_first_time(ring, now(recording->state)));
	return 0;
}

/* @queue is NULL if no marker waits. */
static int journal_ring(struct recording *recording, struct record_ring *ring,
			struct marker_queue *queue, struct error *err)
{
	struct perf *perf = recording->state;

	if (ring->unmarked && queue && pass_gap(recording, ring, queue, err) < 0)
		return -1;
	if (ring->unmarked)
		put_loss(perf, ring, ring_first_time(ring, now(perf)), ring->unmarked);
	ring->unmarked = 0;
	for (size_t left = ring_waiting(ring); left;) {
		size_t step = MIN(left, CHUNK_SIZE - perf->packer.held);

		if (queue)
			step = ring_before_loss(ring, step);
		if (!step && pass_gap(recording, ring, queue, err) < 0)
			return -1;
		left -= ring_take(ring, MAX(step, 1), &perf->window, &perf->taken);
		if (add_taken(recording, err) < 0)
			return -1;
		ring_release(ring);
		if (perf->packer.held + perf->records.size >= CHUNK_SIZE &&
		    journal_records(recording, err) < 0)
			return -1;
	}
	return 0;
}

/*
 * A ring that is filling up may be losing records, and the kernel tells of that only later. So the
 * markers after its last record wait for the next round, which drops them if there was a gap.
 */
static int journal_cpu(struct recording *recording, struct record_ring *ring, struct error *err)
{
	struct markers *markers = &recording->markers;
	struct marker_queue *queue = markers_queue(markers, ring->cpu);

	if (queue && markers_read(recording, queue, err) < 0)
		return -1;
	if (!queue || !queue->waiting.count)
		return journal_ring(recording, ring, NULL, err);

	bool may_be_losing = ring_waiting(ring) > ring->size / 2 && !markers->stopped;

	if (put_markers(recording, ring, queue, ring->outage.start, err) < 0)
		return -1;
	marker_queue_drop(queue, ring->outage.end);
	if (journal_ring(recording, ring, queue, err) < 0)
		return -1;
	return put_markers(recording, ring, queue, may_be_losing ? ring->taken_until : UINT64_MAX,
			   err);
}

/*
 * Passes once over every ring, and ends with the mark that lets a reader sort and release the
 * records of earlier passes.
 */
static int journal_round(struct recording *recording, struct error *err)
{
	SCOPED(buffer_free) struct buffer round = { 0 };
	struct perf *perf = recording->state;

	for (size_t i = 0; i < perf->rings.count; i++)
		if (journal_cpu(recording, &perf->rings.items[i], err) < 0)
			return -1;
	buffer_put(&perf->records, perf->readings.data, perf->readings.size);
	perf->readings.size = 0;
	if (journal_records(recording, err) < 0)
		return -1;
	perf_put_round(&round);
	return journal_add_buffer(recording->journal, JOURNAL_PERF_RECORDS, 0, &round, err);
}

static int perf_drain(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;

	if (!recording->options->ring_size)
		return journal_round(recording, err);
	for (size_t i = 0; i < perf->rings.count; i++)
		ring_discard(&perf->rings.items[i], KEPT_SHARE(recording->buffer_size),
			     &perf->window);
	return 0;
}

static int perf_save(struct recording *recording, struct error *err)
{
	/* A --ring has long dropped the records that named the tasks, and perf wants them first. */
	if (recording->options->ring_size && journal_tasks(recording, err) < 0)
		return -1;
	return journal_round(recording, err);
}

static int perf_conclude(struct recording *recording, struct error *err)
{
	struct perf *perf = recording->state;

	recording->events = perf->reading_count;
	recording->lost = recording->overwritten = 0;
	for (size_t i = 0; i < perf->rings.count; i++) {
		struct record_ring *ring = &perf->rings.items[i];
		/* The kernel reports a loss with its next record, and none follows the end. */
		uint64_t lost =
			perf->window.end == UINT64_MAX
				? 0
				: ring->lost_by_closed + event_set_lost(&perf->set, ring->cpu);

		if (lost > ring->lost) {
			put_loss(perf, ring, perf->window.end, lost - ring->lost);
			ring->lost = lost;
		}
		recording->events += ring->samples;
		recording->lost += ring->lost;
		recording->overwritten += ring->discarded;
	}
	return journal_records(recording, err) < 0 ? -1 : journal_kernel(recording, false, err);
}

static void perf_summarize(const struct recording *recording)
{
	const struct perf *perf = recording->state;

	readings_print_totals(&perf->set);
}

static void perf_close(struct recording *recording)
{
	struct perf *perf = recording->state;

	hotplug_close(&perf->hotplug);
	unmap_rings(perf);
	event_set_close(&perf->set);
	free(perf->rings.items);
	perf_packer_free(&perf->packer);
	free(perf->taken.items);
	buffer_free(&perf->records);
	buffer_free(&perf->packed);
	buffer_free(&perf->readings);
	free(perf->modules.items);
}

const struct backend perf_backend = {
	.name = "perf",
	.default_output = "perf.data",
	.open = perf_open,
	.start = perf_start,
	.drain = perf_drain,
	.check_cpus = perf_check_cpus,
	.tick = perf_tick,
	.save = perf_save,
	.stop = perf_stop,
	.conclude = perf_conclude,
	.summarize = perf_summarize,
	.close = perf_close,
};

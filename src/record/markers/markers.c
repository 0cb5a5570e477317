#include "record/markers/markers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/backend.h"
#include "record/markers/redirect.h"
#include "record/markers/top_level.h"

#define COPY_OPTION "options/copy_trace_marker"
#define USUAL_BUFFER_SIZE (1U << 20)

static void watch_queue(struct recording *recording, struct marker_queue *queue)
{
	if (!queue->is_watched && !recording->options->ring_size)
		recording_watch(recording, queue->fd);
	queue->is_watched = true;
}

static int open_queues(struct recording *recording, struct error *err)
{
	struct markers *markers = &recording->markers;
	struct cpu_list possible;

	if (system_cpus(recording->options->sysfs, "possible", &possible, err) < 0)
		return -1;
	for (int cpu = 0; cpu <= possible.highest; cpu++) {
		if (!cpu_list_has(&possible, cpu) || !options_want_cpu(recording->options, cpu))
			continue;

		int fd = instance_open_pages(&markers->instance, cpu, err);

		if (fd >= 0)
			*array_push(&markers->queues) =
				(struct marker_queue){ .cpu = cpu, .fd = fd };
		else if (cpu_list_has(&recording->cpus, cpu))
			return -1;
	}
	return 0;
}

static int open_instance(struct recording *recording, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	struct markers *markers = &recording->markers;
	struct instance *instance = &markers->instance;

	/* Most recordings have no markers, so only those that name them get a full buffer. */
	markers->buffer_size = recording->plan->markers == MARKERS_NAMED
				       ? recording->buffer_size
				       : MIN(recording->buffer_size, USUAL_BUFFER_SIZE);
	if (instance_create(instance, recording->plan->tracepoints.folder, INSTANCE_OF_MARKERS,
			    err) < 0 ||
	    instance_set_clock(instance, recording->options->clock, err) < 0 ||
	    instance_write(instance, "buffer_size_kb",
			   arena_printf(&arena, "%" PRIu64, MAX(markers->buffer_size >> 10, 1)),
			   err) < 0 ||
	    instance_write(instance, "tracing_on", "1", err) < 0 ||
	    (markers->route == MARKERS_COPIED && instance_guard(instance, err) < 0))
		return -1;

	const char *header = read_text(&arena, "%s/events/header_page", instance->folder);
	struct trace_abi abi = parse_header_page(header ? header : "");

	if (!abi.long_size)
		return error_set(err, "this kernel's events/header_page is not understood");
	markers->event_id = number_after(
		read_text(&arena, "%s/events/ftrace/print/format", instance->folder), "\nID:");
	markers->layout = (struct ring_layout){ abi.page_size, abi.long_size, false };
	return open_queues(recording, err);
}

/*
 * Redirecting takes the command's markers away from the top-level buffer, so nobody may be using
 * that. It is done unasked only where the command cannot tell the difference.
 */
static enum marker_route choose_route(const struct recording *recording)
{
	SCOPED(arena_free) struct arena arena = { 0 };

	if (read_text(&arena, "%s/" COPY_OPTION, recording->plan->tracepoints.folder))
		return MARKERS_COPIED;
	if (recording->options->command && recording->markers.top_level_count != NO_VALUE &&
	    (recording->plan->markers == MARKERS_NAMED || redirect_is_transparent()))
		return MARKERS_REDIRECTED;
	return MARKERS_UNREACHED;
}

int markers_open(struct recording *recording, struct error *err)
{
	const struct plan *plan = recording->plan;
	struct markers *markers = &recording->markers;
	bool is_named = plan->markers == MARKERS_NAMED;

	if (!plan->markers)
		return 0;
	markers->top_level_count = top_level_count(plan->tracepoints.folder);
	markers->route = choose_route(recording);
	error_format(&markers->obstacle, "only Linux 6.17 and later can copy them");
	if ((!markers->route && !is_named) || open_instance(recording, err) == 0)
		return 0;
	if (is_named)
		return error_prefix(err, "the class marker");
	markers_close(markers);
	markers->route = MARKERS_UNREACHED;
	markers->obstacle = *err;
	return 0;
}

int markers_start(struct recording *recording, struct error *err)
{
	struct markers *markers = &recording->markers;

	/* A CPU gets its buffer when it first comes online, and poll() fails on it until then. */
	for (size_t i = 0; i < markers->queues.count; i++)
		if (cpu_list_has(&recording->cpus, markers->queues.items[i].cpu))
			watch_queue(recording, &markers->queues.items[i]);
	if (markers->route == MARKERS_COPIED)
		return instance_write(&markers->instance, COPY_OPTION, "1", err);
	if (!markers->route && markers->instance.folder)
		note("writes to %s/trace_marker are not recorded, since %s: write to "
		     "%s/trace_marker",
		     recording->plan->tracepoints.folder, markers->obstacle.message,
		     markers->instance.folder);
	return 0;
}

struct marker_queue *markers_queue(const struct markers *markers, int cpu)
{
	for (size_t i = 0; i < markers->queues.count; i++)
		if (markers->queues.items[i].cpu == cpu)
			return &markers->queues.items[i];
	return NULL;
}

int markers_read(struct recording *recording, struct marker_queue *queue, struct error *err)
{
	struct markers *markers = &recording->markers;
	size_t page_size = markers->layout.page_size;
	SCOPED(scoped_free) uint8_t *page = allocate(page_size, 1);

	marker_queue_forget_taken(queue);
	/* A program may write as fast as we read, so it is left after a good buffer's worth. */
	for (uint64_t left = markers->buffer_size / page_size * 9 / 8 + 4;
	     left && !markers->stopped; left--) {
		ssize_t got = read(queue->fd, page, page_size);

		if (got < 0 && errno != EAGAIN && errno != ENODEV && errno != EINTR)
			return error_errno(err, "cannot read the markers of CPU %d", queue->cpu);
		if (got != (ssize_t)page_size)
			break;
		watch_queue(recording, queue);
		marker_queue_add_page(queue, &markers->layout, markers->event_id, page);
	}
	return 0;
}

int markers_count(struct recording *recording, struct error *err)
{
	const struct markers *markers = &recording->markers;
	uint64_t *missing =
		recording->options->ring_size ? &recording->overwritten : &recording->lost;

	for (size_t i = 0; i < markers->queues.count; i++) {
		SCOPED(arena_free) struct arena arena = { 0 };
		const struct marker_queue *queue = &markers->queues.items[i];
		const char *statistics =
			instance_statistics(&markers->instance, queue->cpu, &arena, err);

		if (!statistics)
			return -1;
		recording->events += queue->taken;
		*missing += queue->dropped + number_after(statistics, "\noverrun:");
	}
	return 0;
}

int markers_stop(struct recording *recording, struct error *err)
{
	struct markers *markers = &recording->markers;

	for (size_t i = 0; i < markers->queues.count; i++)
		if (markers_read(recording, &markers->queues.items[i], err) < 0)
			return -1;
	markers->stopped = true;
	if (markers->route == MARKERS_COPIED)
		return instance_write(&markers->instance, COPY_OPTION, "0", err);
	return 0;
}

void markers_warn(const struct recording *recording)
{
	const struct markers *markers = &recording->markers;
	const char *tracefs = recording->plan->tracepoints.folder;

	if (!recording->plan->markers || markers->route == MARKERS_COPIED)
		return;

	int64_t before = markers->top_level_count, after = top_level_count(tracefs);
	/* While another tracer fills the top-level buffer, its count tells nothing of markers. */
	bool is_known = before != NO_VALUE && after != NO_VALUE;

	if (is_known ? after <= before : recording->options->quiet || markers->instance.folder)
		return;
	note("%s to %s/trace_marker are not in the recording, since %s: give -k all,marker as "
	     "root, and "
	     "run the program as the command or have it write to "
	     "%s/instances/kwork-markers-PID/trace_marker",
	     is_known ? "some writes" : "any writes", tracefs, markers->obstacle.message, tracefs);
}

void markers_close(struct markers *markers)
{
	for (size_t i = 0; i < markers->queues.count; i++) {
		struct marker_queue *queue = &markers->queues.items[i];

		queue->next = queue->waiting.count;
		marker_queue_forget_taken(queue);
		free(queue->waiting.items);
		close(queue->fd);
	}
	free(markers->queues.items);
	memset(&markers->queues, 0, sizeof(markers->queues));
	instance_destroy(&markers->instance);
}

/*
 * A task queues a bio (Q). The block layer merges and splits bios into requests, and issues those
 * to the device (D), often from another task. The device completes them (C), perhaps in parts. No
 * event names the request, so we follow its sectors. Each range of them is a piece, at one stage.
 *
 *   time  task     event      queued afterwards    issued     reported
 *   100   A        Q 8+8      8+8
 *   110   B        Q 16+24    8+8 16+24
 *   130   kworker  D 8+16     24+16                8+16
 *   140   kworker  D 24+16                         8+16 24+16
 *   170            C 8+8                           16+8 24+16
 *   180            requeue    24+16                16+8
 *   190            C 16+8     24+16                           A: 130 to 190, after a delay of 30
 *   200   kworker  D 24+16                         24+16
 *   250            C 24+16                                    B: 200 to 250, after a delay of 90
 *
 * A request belongs to the task that queued its earliest bio. In a trace with no Q, an insertion
 * into the scheduler stands in for it, and failing that the task at D does.
 *
 * What has no sectors goes by its device alone, oldest first. One flush serves all bios that have
 * asked for one since the last. A device with no FUA also gets a flush after such a write.
 *
 * Device-mapper, md and zram take bios as they are, so their span is from Q to the bio's own
 * completion. They pass the data on by a remap, which hands the submitter to the next Q.
 *
 * Nothing is believed across a gap. A piece from before one is dropped when it is next met.
 *
 * pieces.c keeps the pieces, submissions.c follows them until D, and this file from there on.
 */
#include "model/classes/block/requests.h"

#include <stdlib.h>

#include "model/classes/block/submissions.h"
#include "model/spans/span_fact.h"
#include "model/timeline.h"

struct device {
	const char *name;
	int64_t sources[BLOCK_OPERATIONS]; /* 0 until one is needed */
	bool takes_requests;
};

static struct device *device_of(const struct block_step *step)
{
	uint32_t number = step->io.device;
	struct device *device = map_get(&step->state->devices, number);

	if (device)
		return device;
	device = model_alloc(step->model, sizeof(*device));
	device->name = map_get(&step->model->trace->info.stated.devices, number);
	if (!device->name)
		device->name =
			arena_printf(&step->model->arena, "%u,%u", number >> DEVICE_MINOR_BITS,
				     number & ((1U << DEVICE_MINOR_BITS) - 1));
	map_put(&step->state->devices, number, device);
	return device;
}

static int64_t source_of(const struct block_step *step)
{
	struct device *device = device_of(step);
	int64_t *id = &device->sources[step->io.operation];

	if (!*id) {
		struct source *source = span_fact_source(step->model, step->state->base.class,
							 block_operation_names[step->io.operation],
							 step->io.device, 0);

		source->number_name = device->name;
		*id = source->id;
	}
	return *id;
}

static void issue(const struct block_step *step)
{
	const struct block_io *io = &step->io;
	struct sector_extent extent = block_extent(io);
	struct submission submission = submissions_take(step);
	struct io_piece *piece;

	device_of(step)->takes_requests = true;
	/* Kernels that issue a flush as a write have one at a time, and may not show its end. */
	if (io->operation == BLOCK_FLUSH && io->says_write &&
	    (piece = pieces_find_starting(step, ISSUED, extent)))
		pieces_abandon(step->model, step->state, ISSUED, piece);
	piece = pieces_add(step, ISSUED, extent, submission);
	piece->source = source_of(step);
	piece->says_write = io->says_write;
	piece->needs_flush_after = io->sectors && submission.forces_access && !io->forces_access;
}

static void requeue(const struct block_step *step)
{
	struct io_piece *piece = pieces_find_starting(step, ISSUED, block_extent(&step->io));

	if (!piece)
		return;

	struct submission submission = piece->submission;
	struct sector_extent extent = piece->range.extent;

	if (submission.time == NO_VALUE && !step->state->has_queueing)
		submission.time = piece->since;
	pieces_forget(step->state, ISSUED, piece);
	pieces_add(step, QUEUED, extent, submission)->was_requeued = true;
}

/* Notes the event as its CPU's last completion. @piece is NULL if it is not known. */
static struct block_completion *note_completion(const struct block_step *step,
						const struct io_piece *piece)
{
	size_t at = (size_t)step->cpu->number + 1;
	const struct submission *submission = piece ? &piece->submission : &UNKNOWN_SUBMISSION;

	array_extend_to(&step->state->completions, at + 1);
	step->state->completions.items[at] = (struct block_completion){
		.time = step->event->time,
		.task = tasks_of_event(step->model, step->cpu, step->event),
		.level = level_from_flags(step->event),
		.device = device_of(step)->name,
		.submitter = submission->task,
		.submitted_at =
			piece && submission->time == NO_VALUE ? piece->since : submission->time,
	};
	return &step->state->completions.items[at];
}

static void report_whole(const struct block_step *step, const struct io_piece *piece)
{
	struct span_fact fact = piece_fact(piece);

	fact.result = piece->error ? piece->error : step->io.error;
	span_fact_end(&fact, step->model, step->event->time);
}

static void report_lone_end(const struct block_step *step)
{
	struct span_fact fact;

	span_fact_start(&fact, step->event->time, known_or_none(step->cpu->number),
			source_of(step));
	fact.result = step->io.error;
	span_fact_lacks(&fact, step->model, MISSING_START);
}

/*
 * When its flushes are done, a write completes once more with no sectors. That is no request, but
 * on old kernels it is all that shows the end of a flush with no data.
 */
static struct io_piece *find_completed(const struct block_step *step)
{
	const struct block_io *io = &step->io;

	if (io->operation != BLOCK_OTHER || !io->says_write)
		return pieces_find_starting(step, ISSUED, block_extent(io));

	struct io_piece *flush = pieces_find_starting(step, ISSUED, block_flush_extent(io->device));

	return flush && flush->says_write && !io->sector ? flush : NULL;
}

static void complete_unknown(const struct block_step *step)
{
	const struct block_completion *last = block_last_completion(step->model, step->cpu);
	struct block_completion before = last ? *last : (struct block_completion){ 0 };
	struct block_completion *now = note_completion(step, NULL);

	if (step->io.sectors || step->io.operation == BLOCK_FLUSH) {
		report_lone_end(step);
	} else if (step->io.says_write && before.device == now->device) {
		/* A write that ends with its flush follows that flush at once. */
		now->submitter = before.submitter;
		now->submitted_at = before.submitted_at;
	}
}

static void complete(const struct block_step *step)
{
	struct block_state *state = step->state;
	struct io_piece *piece = find_completed(step);

	device_of(step)->takes_requests = true;
	if (!piece) {
		complete_unknown(step);
		return;
	}
	note_completion(step, piece);
	if (step->io.sectors && step->io.sector + step->io.sectors < piece->range.extent.end) {
		ranges_remove(&state->stages[ISSUED], &piece->range);
		piece->range.extent.start += step->io.sectors;
		ranges_add(&state->stages[ISSUED], &piece->range);
		piece->error = piece->error ? piece->error : step->io.error;
		return;
	}
	if (piece->needs_flush_after)
		pieces_add(step, FLUSH_AWAITED, block_flush_extent(step->io.device),
			   piece->submission)
			->submission.time = step->event->time;
	report_whole(step, piece);
	pieces_forget(state, ISSUED, piece);
}

static void complete_bio(const struct block_step *step)
{
	struct sector_extent extent = block_extent(&step->io);
	struct io_piece *piece = pieces_find(step, QUEUED, extent, PREFER_OLDEST);

	/* Here the requests tell all, except that a bio has failed before it became one. */
	if (device_of(step)->takes_requests) {
		if (piece && step->io.error)
			pieces_cut(step, piece, extent);
		return;
	}
	/* A bio that was split is done when its last part is. */
	if (piece && extent.end < piece->range.extent.end)
		return;
	note_completion(step, piece);
	if (!piece) {
		report_lone_end(step);
		return;
	}
	piece->source = source_of(step);
	piece->submission.time = NO_VALUE;
	report_whole(step, piece);
	pieces_forget(step->state, QUEUED, piece);
}

enum block_event {
	REMAP,
	QUEUE,
	INSERT,
	ISSUE,
	REQUEUE,
	COMPLETE,
	COMPLETE_BIO,
};

static void take_event(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		       const struct event *event)
{
	static void (*const takers[])(const struct block_step *step) = {
		[REMAP] = submissions_remap,   [QUEUE] = submissions_queue,
		[INSERT] = submissions_insert, [ISSUE] = issue,
		[REQUEUE] = requeue,	       [COMPLETE] = complete,
		[COMPLETE_BIO] = complete_bio,
	};

	struct block_step step = { model, binding->detail, cpu, event, .binding = binding };

	/* The task must exist whatever becomes of the event, so that the ids never differ. */
	tasks_of_event(model, cpu, event);
	if (block_io_read(binding, event, &step.io))
		takers[binding->variant](&step);
}

static const struct tracked_event events[] = {
	{ "block:block_bio_remap", take_event, BLOCK_FIELD_NAMES, REMAP },
	{ "block:block_rq_remap", take_event, BLOCK_FIELD_NAMES, REMAP },
	{ "block:block_bio_queue", take_event, BLOCK_FIELD_NAMES, QUEUE },
	{ "block:block_rq_insert", take_event, BLOCK_FIELD_NAMES, INSERT },
	{ "block:block_rq_issue", take_event, BLOCK_FIELD_NAMES, ISSUE },
	{ "block:block_rq_requeue", take_event, BLOCK_FIELD_NAMES, REQUEUE },
	{ "block:block_rq_complete", take_event, BLOCK_FIELD_NAMES, COMPLETE },
	{ "block:block_bio_complete", take_event, BLOCK_FIELD_NAMES, COMPLETE_BIO },
	{ 0 },
};

const struct block_completion *block_last_completion(const struct model *model,
						     const struct cpu_state *cpu)
{
	const struct block_state *state = class_tracker_state(model, &block_tracker);
	size_t at = (size_t)cpu->number + 1;

	return state && at < state->completions.count && state->completions.items[at].device
		       ? &state->completions.items[at]
		       : NULL;
}

static void finish(struct model *model, void *any_state)
{
	struct block_state *state = any_state;

	while (state->stages[ISSUED].oldest)
		pieces_abandon(model, state, ISSUED,
			       (struct io_piece *)state->stages[ISSUED].oldest);
}

static void free_state(void *any_state)
{
	struct block_state *state = any_state;

	for (enum block_stage stage = REMAPPED; stage < STAGES; stage++)
		ranges_free(&state->stages[stage]);
	map_free(&state->devices);
	free(state->completions.items);
}

const struct class_tracker block_tracker = { "block", events, sizeof(struct block_state), finish,
					     free_state };

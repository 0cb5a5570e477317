#include "model/classes/block/submissions.h"

#include "model/stacks.h"
#include "model/timeline.h"

/* NVMe allows no more. The bios of other devices and operations may lie between them. */
#define MOST_DISCARD_RANGES 256
#define MOST_TRIED_FOR_DISCARD 4096

/* An interrupt does not act for the task that it happens to be in. */
static struct submission submission_here(const struct block_step *step)
{
	const struct event *event = step->event;
	struct task *task = tasks_of_event(step->model, step->cpu, event);
	bool is_known = task->id != NO_VALUE && level_from_flags(event) == LEVEL_TASK;

	return (struct submission){
		.task = is_known ? task : NULL,
		.time = event->time,
		.stack = event->stack.depth ? stacks_find(step->model, event) : NO_VALUE,
		.forces_access = step->io.forces_access,
	};
}

/* Merges @other into @earliest. An unknown time is before the trace, and so is the earliest. */
static void merge(struct submission *earliest, size_t *count, const struct submission *other)
{
	if (!(*count)++ || other->time < earliest->time)
		*earliest = *other;
}

/* Takes the queued bios that make up a request, and gives how many there were. */
static size_t take_bios(const struct block_step *step, struct sector_extent rest,
			struct submission *earliest)
{
	struct io_piece *piece;
	size_t count = 0;

	while (rest.start < rest.end && (piece = pieces_find(step, QUEUED, rest, PREFER_OLDEST))) {
		uint64_t end = piece->range.extent.end;

		merge(earliest, &count, &piece->submission);
		pieces_cut(step, piece, rest);
		rest.start = end;
	}
	/* If a bio's Q is missing, the bios behind it are still reached from the request's end. */
	while (rest.start < rest.end &&
	       (piece = pieces_find(step, QUEUED,
				    (struct sector_extent){ rest.space, rest.end - 1, rest.end },
				    PREFER_OLDEST))) {
		uint64_t start = piece->range.extent.start;

		merge(earliest, &count, &piece->submission);
		pieces_cut(step, piece, rest);
		rest.end = start;
	}
	if (count && rest.start < rest.end && step->state->has_queueing)
		*earliest = UNKNOWN_SUBMISSION;
	return count;
}

/* Whether each sector of @rest is in some queued bio. */
static bool is_all_queued(const struct block_step *step, struct sector_extent rest)
{
	const struct io_piece *piece;

	while (rest.start < rest.end && (piece = pieces_find(step, QUEUED, rest, PREFER_OLDEST)))
		rest.start = piece->range.extent.end;
	return rest.start >= rest.end;
}

/*
 * NVMe and virtio take a discard of many ranges, which shows only as the first one's sector and the
 * sum of their lengths. They are the discards that were queued next, if those add up to just that.
 */
static bool take_scattered(const struct block_step *step, struct sector_extent extent,
			   struct submission *earliest)
{
	struct io_piece *first =
		is_all_queued(step, extent) ? NULL : pieces_find_starting(step, QUEUED, extent);
	struct range *parts[MOST_DISCARD_RANGES], *range = first ? &first->range : NULL;
	uint64_t sectors = 0;
	size_t count = 0;

	for (size_t tried = 0; range && tried < MOST_TRIED_FOR_DISCARD &&
			       count < ARRAY_SIZE(parts) && sectors < step->io.sectors;
	     tried++) {
		if (range->extent.space == extent.space) {
			sectors += range->extent.end - range->extent.start;
			parts[count++] = range;
		}
		range = ranges_next(&step->state->stages[QUEUED], range);
	}
	if (!first || sectors != step->io.sectors)
		return false;
	*earliest = first->submission;
	while (count)
		pieces_forget(step->state, QUEUED, (struct io_piece *)parts[--count]);
	return true;
}

/* Takes the bios that have asked for a flush, and gives how many there were. */
static size_t take_flushes(const struct block_step *step, struct submission *earliest)
{
	struct sector_extent extent = block_flush_extent(step->io.device);
	struct io_piece *piece;
	size_t count = 0;

	for (enum block_stage stage = QUEUED; stage <= FLUSH_AWAITED; stage++) {
		while ((piece = pieces_find(step, stage, extent, PREFER_OLDEST))) {
			merge(earliest, &count, &piece->submission);
			pieces_forget(step->state, stage, piece);
		}
	}
	return count;
}

/* A remap names a partition or its disk, as the kernel's version has it, so neither is kept. */
static struct sector_extent remapped_extent(struct block_io io, uint64_t sector)
{
	io.device = 0;
	io.sector = sector;
	return block_extent(&io);
}

/* Uses up the remap that led to @sector, and gives false if there was none. */
static bool take_remap(const struct block_step *step, uint64_t sector,
		       struct submission *submission)
{
	struct io_piece *piece =
		pieces_find_starting(step, REMAPPED, remapped_extent(step->io, sector));

	if (!piece)
		return false;
	submission->task = piece->submission.task;
	submission->stack = piece->submission.stack;
	pieces_forget(step->state, REMAPPED, piece);
	return true;
}

void submissions_remap(const struct block_step *step)
{
	struct block_io upper = step->io;
	struct submission submission = submission_here(step);

	upper.device = (uint32_t)field_integer(step->binding->fields[BLOCK_OLD_DEV], step->event);
	upper.sector =
		(uint64_t)field_integer(step->binding->fields[BLOCK_OLD_SECTOR], step->event);

	const struct io_piece *origin =
		pieces_find(step, QUEUED, block_extent(&upper), PREFER_NEWEST);

	/* Multipath remaps a request that it has already been issued. */
	if (!origin)
		origin = pieces_find(step, ISSUED, block_extent(&upper), PREFER_NEWEST);
	if (origin)
		submission = origin->submission;
	if (origin || take_remap(step, upper.sector, &submission))
		pieces_add(step, REMAPPED, remapped_extent(step->io, step->io.sector), submission);
}

void submissions_queue(const struct block_step *step)
{
	struct sector_extent extent = block_extent(&step->io);
	struct submission submission = submission_here(step);
	const struct io_piece *whole = pieces_find(step, QUEUED, extent, PREFER_NEWEST);

	step->state->has_queueing = true;
	take_remap(step, step->io.sector, &submission);
	/* Some older kernels queue the rest of a split bio a second time. */
	if (whole && whole->range.extent.start < extent.start &&
	    whole->range.extent.end == extent.end && whole->submission.task == submission.task)
		return;
	pieces_add(step, QUEUED, extent, submission);
	if (step->io.flushes_first && step->io.sectors)
		pieces_add(step, FLUSH_AWAITED, block_flush_extent(step->io.device), submission);
}

void submissions_insert(const struct block_step *step)
{
	struct sector_extent extent = block_extent(&step->io);
	struct submission submission = submission_here(step);

	/* With Q in the trace, only a command to the device starts here. */
	if (step->state->has_queueing && (step->io.sectors || step->io.operation == BLOCK_FLUSH))
		return;

	struct io_piece *earlier = pieces_find(step, QUEUED, extent, PREFER_OLDEST);

	if (earlier && (earlier->was_requeued || step->state->has_queueing))
		return;
	/* Merges on both its sides can hide an insertion from the request that took it. */
	if (earlier)
		pieces_forget(step->state, QUEUED, earlier);
	take_remap(step, step->io.sector, &submission);
	pieces_add(step, QUEUED, extent, submission);
}

/* Gives what is known of a request for which nothing was queued. */
static struct submission submission_at_issue(const struct block_step *step,
					     struct sector_extent extent)
{
	struct submission submission = submission_here(step);
	bool is_command = !step->io.sectors && step->io.operation != BLOCK_FLUSH;

	submission.time = NO_VALUE;
	if (take_remap(step, step->io.sector, &submission) || !step->state->has_queueing ||
	    is_command)
		return submission;

	/* With no new Q, the same sectors again are a requeue that was not recorded. */
	struct io_piece *attempt =
		step->io.sectors ? pieces_find_starting(step, ISSUED, extent) : NULL;

	if (!attempt || attempt->range.extent.end != extent.end)
		return UNKNOWN_SUBMISSION;
	submission = attempt->submission;
	pieces_forget(step->state, ISSUED, attempt);
	return submission;
}

struct submission submissions_take(const struct block_step *step)
{
	struct sector_extent extent = block_extent(&step->io);
	enum block_operation operation = step->io.operation;
	struct submission submission;

	if (operation == BLOCK_DISCARD && take_scattered(step, extent, &submission))
		return submission;
	if (operation == BLOCK_FLUSH ? take_flushes(step, &submission)
				     : take_bios(step, extent, &submission))
		return submission;
	return submission_at_issue(step, extent);
}

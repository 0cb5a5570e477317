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
 */
#include "model/classes/block/requests.h"

#include <stdlib.h>

#include "model/classes/block/block_io.h"
#include "model/classes/block/ranges.h"
#include "model/classes/class_trackers.h"
#include "model/spans/span_fact.h"
#include "model/stacks.h"
#include "model/timeline.h"

/* Machines have far fewer in flight. Beyond this, the oldest piece of a stage has lost its end. */
#define MOST_PIECES 65536
#define MINOR_BITS 20

enum stage {
	REMAPPED,
	QUEUED,
	FLUSH_AWAITED, /* a write with data waits for a flush before it, or after it */
	ISSUED,
	STAGES,
};

struct submission {
	struct task *task; /* NULL if unknown */
	int64_t time;	   /* NO_VALUE if unknown */
	int64_t stack;
	bool forces_access;
};

struct io_piece {
	struct range range; /* comes first, so that a range is its piece */
	struct submission submission;
	int64_t since; /* when it reached its stage */
	int32_t cpu;   /* and where */
	bool was_requeued;
	struct io_piece *next_spare;

	/* Only an issued piece has these. */
	int64_t source;
	int64_t error; /* of a part that has failed, or 0 */
	bool says_write, needs_flush_after;
};

struct device {
	const char *name;
	int64_t sources[BLOCK_OPERATIONS]; /* 0 until one is needed */
	bool takes_requests;
};

struct block_state {
	struct class_state base;
	struct range_set stages[STAGES];
	struct io_piece *spare_pieces;
	struct map devices;
	ARRAY(struct block_completion) completions; /* by the CPU's number + 1 */
	bool has_queueing;			    /* the trace has Q */
};

/* The handling of one event. */
struct step {
	struct model *model;
	struct block_state *state;
	struct cpu_state *cpu;
	const struct event *event;
	const struct binding *binding;
	struct block_io io;
};

static const struct submission unknown_submission = { NULL, NO_VALUE, NO_VALUE, false };

static struct device *device_of(const struct step *step)
{
	uint32_t number = step->io.device;
	struct device *device = map_get(&step->state->devices, number);

	if (device)
		return device;
	device = model_alloc(step->model, sizeof(*device));
	device->name = map_get(&step->model->trace->info.stated.devices, number);
	if (!device->name)
		device->name = arena_printf(&step->model->arena, "%u,%u", number >> MINOR_BITS,
					    number & ((1U << MINOR_BITS) - 1));
	map_put(&step->state->devices, number, device);
	return device;
}

static int64_t source_of(const struct step *step)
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

/* What has no sectors gets sector 0 of a space of its own. */
static struct sector_extent extent_of(const struct block_io *io)
{
	uint64_t space = ((uint64_t)io->device * BLOCK_OPERATIONS + io->operation) * 2;

	return io->sectors ? (struct sector_extent){ space, io->sector, io->sector + io->sectors }
			   : (struct sector_extent){ space + 1, 0, 1 };
}

static struct sector_extent flush_extent(uint32_t device)
{
	return extent_of(&(struct block_io){ .device = device, .operation = BLOCK_FLUSH });
}

/* An interrupt does not act for the task that it happens to be in. */
static struct submission submission_here(const struct step *step)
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

static struct span_fact fact_of(const struct io_piece *piece)
{
	const struct submission *submission = &piece->submission;
	struct span_fact fact;

	span_fact_start(&fact, piece->since, known_or_none(piece->cpu), piece->source);
	fact.task = submission->task ? submission->task->id : NO_VALUE;
	fact.stack = submission->stack;
	fact.delay = submission->time == NO_VALUE ? NO_VALUE : piece->since - submission->time;
	return fact;
}

static void forget(struct block_state *state, enum stage stage, struct io_piece *piece)
{
	ranges_remove(&state->stages[stage], &piece->range);
	piece->next_spare = state->spare_pieces;
	state->spare_pieces = piece;
}

/* Forgets a piece whose next event will not come. */
static void abandon(struct model *model, struct block_state *state, enum stage stage,
		    struct io_piece *piece)
{
	if (stage == ISSUED) {
		struct span_fact fact = fact_of(piece);

		span_fact_lacks(&fact, model, MISSING_END);
	}
	forget(state, stage, piece);
}

static struct io_piece *add(const struct step *step, enum stage stage, struct sector_extent extent,
			    struct submission submission)
{
	struct block_state *state = step->state;
	struct range_set *set = &state->stages[stage];

	if (set->count >= MOST_PIECES)
		abandon(step->model, step->state, stage, (struct io_piece *)set->oldest);

	struct io_piece *piece = state->spare_pieces;

	if (piece)
		state->spare_pieces = piece->next_spare;
	else
		piece = model_alloc(step->model, sizeof(*piece));
	*piece = (struct io_piece){ .range.extent = extent,
				    .submission = submission,
				    .since = step->event->time,
				    .cpu = step->cpu->number };
	ranges_add(set, &piece->range);
	return piece;
}

static struct io_piece *find(const struct step *step, enum stage stage, struct sector_extent wanted,
			     enum range_age age)
{
	for (;;) {
		struct io_piece *piece =
			(struct io_piece *)ranges_find(&step->state->stages[stage], &wanted, age);

		if (!piece || span_fact_is_unbroken(step->model, piece->since, NULL))
			return piece;
		abandon(step->model, step->state, stage, piece);
	}
}

static struct io_piece *find_starting(const struct step *step, enum stage stage,
				      struct sector_extent wanted)
{
	struct io_piece *piece = find(step, stage, wanted, PREFER_OLDEST);

	return piece && piece->range.extent.start == wanted.start ? piece : NULL;
}

/* Takes the sectors of @taken out of a queued piece, and keeps what lies on either side. */
static void cut(const struct step *step, struct io_piece *piece, struct sector_extent taken)
{
	const struct io_piece whole = *piece;
	const struct sector_extent *extent = &whole.range.extent;
	const struct sector_extent sides[] = { { extent->space, extent->start, taken.start },
					       { extent->space, taken.end, extent->end } };

	forget(step->state, QUEUED, piece);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		if (sides[i].start < sides[i].end)
			add(step, QUEUED, sides[i], whole.submission)->since = whole.since;
}

/* Merges @other into @earliest. An unknown time is before the trace, and so is the earliest. */
static void merge(struct submission *earliest, size_t *count, const struct submission *other)
{
	if (!(*count)++ || other->time < earliest->time)
		*earliest = *other;
}

/* Takes the queued bios that make up a request, and gives how many there were. */
static size_t take_bios(const struct step *step, struct sector_extent rest,
			struct submission *earliest)
{
	struct io_piece *piece;
	size_t count = 0;

	while (rest.start < rest.end && (piece = find(step, QUEUED, rest, PREFER_OLDEST))) {
		uint64_t end = piece->range.extent.end;

		merge(earliest, &count, &piece->submission);
		cut(step, piece, rest);
		rest.start = end;
	}
	/* If a bio's Q is missing, the bios behind it are still reached from the request's end. */
	while (rest.start < rest.end &&
	       (piece = find(step, QUEUED,
			     (struct sector_extent){ rest.space, rest.end - 1, rest.end },
			     PREFER_OLDEST))) {
		uint64_t start = piece->range.extent.start;

		merge(earliest, &count, &piece->submission);
		cut(step, piece, rest);
		rest.end = start;
	}
	if (count && rest.start < rest.end && step->state->has_queueing)
		*earliest = unknown_submission;
	return count;
}

/* Does the same for a flush. */
static size_t take_flushes(const struct step *step, struct submission *earliest)
{
	struct sector_extent extent = flush_extent(step->io.device);
	struct io_piece *piece;
	size_t count = 0;

	for (enum stage stage = QUEUED; stage <= FLUSH_AWAITED; stage++) {
		while ((piece = find(step, stage, extent, PREFER_OLDEST))) {
			merge(earliest, &count, &piece->submission);
			forget(step->state, stage, piece);
		}
	}
	return count;
}

/* A remap names a partition or its disk, as the kernel's version has it, so neither is kept. */
static struct sector_extent remapped_extent(struct block_io io, uint64_t sector)
{
	io.device = 0;
	io.sector = sector;
	return extent_of(&io);
}

/* Uses up the remap that led to @sector, and gives false if there was none. */
static bool take_remap(const struct step *step, uint64_t sector, struct submission *submission)
{
	struct io_piece *piece = find_starting(step, REMAPPED, remapped_extent(step->io, sector));

	if (!piece)
		return false;
	submission->task = piece->submission.task;
	submission->stack = piece->submission.stack;
	forget(step->state, REMAPPED, piece);
	return true;
}

static void remap(const struct step *step)
{
	struct block_io upper = step->io;
	struct submission submission = submission_here(step);

	upper.device = (uint32_t)field_integer(step->binding->fields[BLOCK_OLD_DEV], step->event);
	upper.sector =
		(uint64_t)field_integer(step->binding->fields[BLOCK_OLD_SECTOR], step->event);

	const struct io_piece *origin = find(step, QUEUED, extent_of(&upper), PREFER_NEWEST);

	/* Multipath remaps a request that it has already been issued. */
	if (!origin)
		origin = find(step, ISSUED, extent_of(&upper), PREFER_NEWEST);
	if (origin)
		submission = origin->submission;
	if (origin || take_remap(step, upper.sector, &submission))
		add(step, REMAPPED, remapped_extent(step->io, step->io.sector), submission);
}

static void queue(const struct step *step)
{
	struct sector_extent extent = extent_of(&step->io);
	struct submission submission = submission_here(step);
	const struct io_piece *whole = find(step, QUEUED, extent, PREFER_NEWEST);

	step->state->has_queueing = true;
	take_remap(step, step->io.sector, &submission);
	/* Some older kernels queue the rest of a split bio a second time. */
	if (whole && whole->range.extent.start < extent.start &&
	    whole->range.extent.end == extent.end && whole->submission.task == submission.task)
		return;
	add(step, QUEUED, extent, submission);
	if (step->io.flushes_first && step->io.sectors)
		add(step, FLUSH_AWAITED, flush_extent(step->io.device), submission);
}

static void insert(const struct step *step)
{
	struct sector_extent extent = extent_of(&step->io);
	struct submission submission = submission_here(step);

	/* With Q in the trace, only a command to the device starts here. */
	if (step->state->has_queueing && (step->io.sectors || step->io.operation == BLOCK_FLUSH))
		return;

	struct io_piece *earlier = find(step, QUEUED, extent, PREFER_OLDEST);

	if (earlier && (earlier->was_requeued || step->state->has_queueing))
		return;
	/* Merges on both its sides can hide an insertion from the request that took it. */
	if (earlier)
		forget(step->state, QUEUED, earlier);
	take_remap(step, step->io.sector, &submission);
	add(step, QUEUED, extent, submission);
}

/* Gives what is known of a request for which nothing was queued. */
static struct submission submission_at_issue(const struct step *step, struct sector_extent extent)
{
	struct submission submission = submission_here(step);
	bool is_command = !step->io.sectors && step->io.operation != BLOCK_FLUSH;

	submission.time = NO_VALUE;
	if (take_remap(step, step->io.sector, &submission) || !step->state->has_queueing ||
	    is_command)
		return submission;

	/* With no new Q, the same sectors again are a requeue that was not recorded. */
	struct io_piece *attempt = step->io.sectors ? find_starting(step, ISSUED, extent) : NULL;

	if (!attempt || attempt->range.extent.end != extent.end)
		return unknown_submission;
	submission = attempt->submission;
	forget(step->state, ISSUED, attempt);
	return submission;
}

static void issue(const struct step *step)
{
	const struct block_io *io = &step->io;
	struct sector_extent extent = extent_of(io);
	struct submission submission;
	struct io_piece *piece;

	device_of(step)->takes_requests = true;
	if (!(io->operation == BLOCK_FLUSH ? take_flushes(step, &submission)
					   : take_bios(step, extent, &submission)))
		submission = submission_at_issue(step, extent);
	/* Kernels that issue a flush as a write have one at a time, and may not show its end. */
	if (io->operation == BLOCK_FLUSH && io->says_write &&
	    (piece = find_starting(step, ISSUED, extent)))
		abandon(step->model, step->state, ISSUED, piece);
	piece = add(step, ISSUED, extent, submission);
	piece->source = source_of(step);
	piece->says_write = io->says_write;
	piece->needs_flush_after = io->sectors && submission.forces_access && !io->forces_access;
}

static void requeue(const struct step *step)
{
	struct io_piece *piece = find_starting(step, ISSUED, extent_of(&step->io));

	if (!piece)
		return;

	struct submission submission = piece->submission;
	struct sector_extent extent = piece->range.extent;

	if (submission.time == NO_VALUE && !step->state->has_queueing)
		submission.time = piece->since;
	forget(step->state, ISSUED, piece);
	add(step, QUEUED, extent, submission)->was_requeued = true;
}

/* Notes the event as its CPU's last completion. @piece is NULL if it is not known. */
static struct block_completion *note_completion(const struct step *step,
						const struct io_piece *piece)
{
	size_t at = (size_t)step->cpu->number + 1;
	const struct submission *submission = piece ? &piece->submission : &unknown_submission;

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

static void report_whole(const struct step *step, const struct io_piece *piece)
{
	struct span_fact fact = fact_of(piece);

	fact.result = piece->error ? piece->error : step->io.error;
	span_fact_end(&fact, step->model, step->event->time);
}

static void report_lone_end(const struct step *step)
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
static struct io_piece *find_completed(const struct step *step)
{
	const struct block_io *io = &step->io;

	if (io->operation != BLOCK_OTHER || !io->says_write)
		return find_starting(step, ISSUED, extent_of(io));

	struct io_piece *flush = find_starting(step, ISSUED, flush_extent(io->device));

	return flush && flush->says_write && !io->sector ? flush : NULL;
}

static void complete_unknown(const struct step *step)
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

static void complete(const struct step *step)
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
		add(step, FLUSH_AWAITED, flush_extent(step->io.device), piece->submission)
			->submission.time = step->event->time;
	report_whole(step, piece);
	forget(state, ISSUED, piece);
}

static void complete_bio(const struct step *step)
{
	struct sector_extent extent = extent_of(&step->io);
	struct io_piece *piece = find(step, QUEUED, extent, PREFER_OLDEST);

	/* Here the requests tell all, except that a bio has failed before it became one. */
	if (device_of(step)->takes_requests) {
		if (piece && step->io.error)
			cut(step, piece, extent);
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
	forget(step->state, QUEUED, piece);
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
	static void (*const takers[])(const struct step *step) = {
		[REMAP] = remap,
		[QUEUE] = queue,
		[INSERT] = insert,
		[ISSUE] = issue,
		[REQUEUE] = requeue,
		[COMPLETE] = complete,
		[COMPLETE_BIO] = complete_bio,
	};

	struct step step = { model, binding->detail, cpu, event, .binding = binding };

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
		abandon(model, state, ISSUED, (struct io_piece *)state->stages[ISSUED].oldest);
}

static void free_state(void *any_state)
{
	struct block_state *state = any_state;

	for (enum stage stage = REMAPPED; stage < STAGES; stage++)
		ranges_free(&state->stages[stage]);
	map_free(&state->devices);
	free(state->completions.items);
}

const struct class_tracker block_tracker = { "block", events, sizeof(struct block_state), finish,
					     free_state };

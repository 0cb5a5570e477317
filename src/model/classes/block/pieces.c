#include "model/classes/block/pieces.h"

#include "model/spans/span_fact.h"

/* Machines have far fewer in flight. Beyond this, the oldest piece of a stage has lost its end. */
#define MOST_PIECES 65536

struct sector_extent block_extent(const struct block_io *io)
{
	uint64_t space = ((uint64_t)io->device * BLOCK_OPERATIONS + io->operation) * 2;

	return io->sectors ? (struct sector_extent){ space, io->sector, io->sector + io->sectors }
			   : (struct sector_extent){ space + 1, 0, 1 };
}

struct sector_extent block_flush_extent(uint32_t device)
{
	return block_extent(&(struct block_io){ .device = device, .operation = BLOCK_FLUSH });
}

struct span_fact piece_fact(const struct io_piece *piece)
{
	const struct submission *submission = &piece->submission;
	struct span_fact fact;

	span_fact_start(&fact, piece->since, known_or_none(piece->cpu), piece->source);
	fact.task = submission->task ? submission->task->id : NO_VALUE;
	fact.stack = submission->stack;
	fact.delay = submission->time == NO_VALUE ? NO_VALUE : piece->since - submission->time;
	return fact;
}

void pieces_forget(struct block_state *state, enum block_stage stage, struct io_piece *piece)
{
	ranges_remove(&state->stages[stage], &piece->range);
	piece->next_spare = state->spare_pieces;
	state->spare_pieces = piece;
}

void pieces_abandon(struct model *model, struct block_state *state, enum block_stage stage,
		    struct io_piece *piece)
{
	if (stage == ISSUED) {
		struct span_fact fact = piece_fact(piece);

		span_fact_lacks(&fact, model, MISSING_END);
	}
	pieces_forget(state, stage, piece);
}

struct io_piece *pieces_add(const struct block_step *step, enum block_stage stage,
			    struct sector_extent extent, struct submission submission)
{
	struct block_state *state = step->state;
	struct range_set *set = &state->stages[stage];

	if (set->count >= MOST_PIECES)
		pieces_abandon(step->model, step->state, stage, (struct io_piece *)set->oldest);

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

struct io_piece *pieces_find(const struct block_step *step, enum block_stage stage,
			     struct sector_extent wanted, enum range_age age)
{
	for (;;) {
		struct io_piece *piece =
			(struct io_piece *)ranges_find(&step->state->stages[stage], &wanted, age);

		if (!piece || span_fact_is_unbroken(step->model, piece->since, NULL))
			return piece;
		pieces_abandon(step->model, step->state, stage, piece);
	}
}

struct io_piece *pieces_find_starting(const struct block_step *step, enum block_stage stage,
				      struct sector_extent wanted)
{
	struct io_piece *piece = pieces_find(step, stage, wanted, PREFER_OLDEST);

	return piece && piece->range.extent.start == wanted.start ? piece : NULL;
}

void pieces_cut(const struct block_step *step, struct io_piece *piece, struct sector_extent taken)
{
	const struct io_piece whole = *piece;
	const struct sector_extent *extent = &whole.range.extent;
	const struct sector_extent sides[] = { { extent->space, extent->start, taken.start },
					       { extent->space, taken.end, extent->end } };

	pieces_forget(step->state, QUEUED, piece);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		if (sides[i].start < sides[i].end)
			pieces_add(step, QUEUED, sides[i], whole.submission)->since = whole.since;
}

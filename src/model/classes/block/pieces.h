/* The pieces of I/O that are under way, each a range of sectors at one stage. See requests.c. */
#pragma once

#include "model/classes/block/block_io.h"
#include "model/classes/block/ranges.h"
#include "model/classes/block/requests.h"
#include "model/classes/class_trackers.h"

enum block_stage {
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

#define UNKNOWN_SUBMISSION ((struct submission){ NULL, NO_VALUE, NO_VALUE, false })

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

struct block_state {
	struct class_state base;
	struct range_set stages[STAGES];
	struct io_piece *spare_pieces;
	struct map devices;
	ARRAY(struct block_completion) completions; /* by the CPU's number + 1 */
	bool has_queueing;			    /* the trace has Q */
};

/* The handling of one event. */
struct block_step {
	struct model *model;
	struct block_state *state;
	struct cpu_state *cpu;
	const struct event *event;
	const struct binding *binding;
	struct block_io io;
};

/* What has no sectors gets sector 0 of a space of its own. */
struct sector_extent block_extent(const struct block_io *io);
struct sector_extent block_flush_extent(uint32_t device);

/* Adds a piece that reaches @stage with the event of @step. */
struct io_piece *pieces_add(const struct block_step *step, enum block_stage stage,
			    struct sector_extent extent, struct submission submission);
/* Searches as ranges_find() does, and abandons any piece from before a gap that it meets. */
struct io_piece *pieces_find(const struct block_step *step, enum block_stage stage,
			     struct sector_extent wanted, enum range_age age);
/* Gives the oldest piece that starts where @wanted does, or NULL. */
struct io_piece *pieces_find_starting(const struct block_step *step, enum block_stage stage,
				      struct sector_extent wanted);
/* Takes the sectors of @taken out of a queued piece, and keeps what lies on either side. */
void pieces_cut(const struct block_step *step, struct io_piece *piece, struct sector_extent taken);
void pieces_forget(struct block_state *state, enum block_stage stage, struct io_piece *piece);
/* Forgets a piece whose next event will not come. An issued one is reported as incomplete. */
void pieces_abandon(struct model *model, struct block_state *state, enum block_stage stage,
		    struct io_piece *piece);
/* Starts the span of a piece, from when it reached its stage. */
struct span_fact piece_fact(const struct io_piece *piece);

/* What the `prev_state` of sched_switch means in the traced kernel. */
#pragma once

#include "event/print/format.h"
#include "model/model.h"

struct task_state {
	const char *letters; /* such as S, D|K or R+; NULL if unknown */
	bool runnable, dead, parked;
	bool sleeping, blocked, stopped; /* at most one is set, and none for an unknown letter */
};

enum state_encoding {
	STATES_AS_FORMAT,
	/* Two ranges of kernels record other values than their own format says. */
	STATES_AS_INDEX,
	STATES_ONE_BIT_HIGH,
};

#define STATE_CACHE_SIZE 31

struct state_decoder {
	struct value_name bits[32];
	size_t bit_count;
	uint64_t letter_mask;
	enum state_encoding encoding;
	bool may_be_faulty; /* The release does not rule out either range. */
	struct {
		int64_t value;
		struct task_state state;
	} recent[STATE_CACHE_SIZE];
};

/* The decoder lasts as long as the model. */
struct state_decoder *state_decoder_create(struct model *model,
					   const struct event_type *sched_switch);
/* Does the work of state_decode() for a value that it has not seen lately. */
struct task_state state_decode_anew(struct model *model, struct state_decoder *decoder,
				    const struct task *prev, int64_t value);

static inline struct task_state state_decode(struct model *model, struct state_decoder *decoder,
					     const struct task *prev, int64_t value)
{
	const __typeof__(decoder->recent[0]) *recent =
		&decoder->recent[(uint32_t)value % STATE_CACHE_SIZE];

	return likely(recent->value == value && recent->state.letters && !decoder->may_be_faulty)
		       ? recent->state
		       : state_decode_anew(model, decoder, prev, value);
}

/*
 * Walks the events in a block of the kernel's ring-buffer pages.
 *
 * A page starts with a time and a commit word, which holds the length of its data and a flag for
 * lost events. Each entry then starts with 32 bits: a type of 5 bits, and in the other 27 the time
 * since the entry before. Types 1 to 28 are an event of that many words. Type 0 is a longer event,
 * whose length comes next. The rest are padding and ways to state a larger time.
 *
 *   entry                         time             ring_next() gives
 *   page at 1000, events lost     1000             RING_STEP_LOSS
 *   type 3, delta 5               1005             RING_STEP_EVENT of 12 bytes
 *   time extension 2, delta 7     1012 + 2^28      (goes on)
 *   type 0, delta 1, length 204   1013 + 2^28      RING_STEP_EVENT of 200 bytes
 *   end of the last page                           RING_STEP_END
 *
 * Every page has its own time, so after damage the walk can go on at the next page.
 */
#pragma once

#include "base/bytes.h"
#include "base/util.h"
#include "formats/tracedat/layout.h"

struct ring_layout {
	uint32_t page_size;
	uint32_t long_size; /* the kernel's */
	bool swap;
};

/* A walker is plain data, so a copy can look ahead without moving the original. */
struct ring_walker {
	const uint8_t *at, *end; /* what is left of this page's events */
	const uint8_t *next_page, *block_end;
	uint64_t time;
};

struct ring_event {
	const uint8_t *payload; /* points into the block */
	uint32_t size;
	uint64_t time;
};

enum ring_step {
	RING_STEP_EVENT,
	RING_STEP_END,	  /* of the block */
	RING_STEP_LOSS,	  /* events were lost before those that follow */
	RING_STEP_DAMAGE, /* the rest of this page is skipped */
};

static inline void ring_start(struct ring_walker *walker, const uint8_t *block, size_t size)
{
	*walker = (struct ring_walker){ block, block, block, block + size, 0 };
}

/* Does the work of ring_next() for all but a short event. */
enum ring_step ring_next_slow(struct ring_walker *walker, const struct ring_layout *layout,
			      struct ring_event *event, int64_t *lost);

static inline void ring_split_word(uint32_t word, bool swap, uint32_t *type, uint32_t *delta)
{
	bool big_endian = swap != HOST_BIG_ENDIAN;

	*type = big_endian ? word >> RING_DELTA_BITS : word & 31;
	*delta = big_endian ? word & ((1U << RING_DELTA_BITS) - 1) : word >> 5;
}

/* Takes the next entry if it is a short event of this page, as most are. */
static inline bool ring_next_short(struct ring_walker *walker, const struct ring_layout *layout,
				   struct ring_event *event)
{
	size_t left = (size_t)(walker->end - walker->at);
	uint32_t type, delta;

	if (unlikely(left < 4))
		return false;
	ring_split_word(load_u32(walker->at, layout->swap), layout->swap, &type, &delta);
	if (unlikely(type == RING_LONG_DATA || type > RING_LAST_SHORT_DATA || 4 + type * 4 > left))
		return false;
	walker->time += delta;
	*event = (struct ring_event){ walker->at + 4, type * 4, walker->time };
	walker->at += 4 + type * 4;
	return true;
}

/* After RING_STEP_LOSS, @lost is how many, or NO_VALUE. */
static inline enum ring_step ring_next(struct ring_walker *walker, const struct ring_layout *layout,
				       struct ring_event *event, int64_t *lost)
{
	return ring_next_short(walker, layout, event) ? RING_STEP_EVENT
						      : ring_next_slow(walker, layout, event, lost);
}

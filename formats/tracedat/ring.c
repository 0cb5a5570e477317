#include "formats/tracedat/ring.h"

#define ABSOLUTE_TIME_BITS 59
/* A sound buffer's clock may seem to step back by this many nanoseconds. */
#define LARGEST_SLIP 1000000

static enum ring_step give_up_page(struct ring_walker *walker)
{
	walker->at = walker->end;
	return RING_STEP_DAMAGE;
}

/* A page's @time is stray if it is at odds with both its neighbours, while those two agree. */
static bool is_stray_time(const struct ring_walker *walker, const struct ring_layout *layout,
			  uint64_t time)
{
	if (walker->block_end - walker->next_page < 8)
		return false;

	uint64_t next = load_u64(walker->next_page, layout->swap);

	return next && next >= walker->time &&
	       (time > next ? time - next : walker->time - MIN(time, walker->time)) > LARGEST_SLIP;
}

/* RING_STEP_EVENT means only that the page is open. A cut page yields what it has. */
static enum ring_step open_page(struct ring_walker *walker, const struct ring_layout *layout,
				int64_t *lost)
{
	const uint8_t *page = walker->next_page;
	size_t size = MIN(layout->page_size, (size_t)(walker->block_end - page));
	size_t header_size = 8 + layout->long_size;

	walker->next_page += size;
	if (size < header_size)
		return give_up_page(walker);

	uint32_t commit = (uint32_t)load_unsigned(page + 8, layout->long_size, layout->swap);
	size_t length = commit & RING_LENGTH_MASK;
	uint64_t time = load_u64(page, layout->swap);

	/* A crash leaves zeros in the blocks that were not yet written. */
	if (length > layout->page_size - header_size || (!time && !commit) ||
	    (length && is_stray_time(walker, layout, time)))
		return give_up_page(walker);
	walker->time = time;
	walker->at = page + header_size;
	walker->end = walker->at + MIN(length, size - header_size);
	if (!(commit & RING_EVENTS_LOST))
		return RING_STEP_EVENT;
	*lost = NO_VALUE;
	if ((commit & RING_LOST_COUNT_STORED) && header_size + length + layout->long_size <= size)
		*lost = (int64_t)(load_unsigned(walker->end, layout->long_size, layout->swap) &
				  ((UINT64_C(1) << 48) - 1));
	return RING_STEP_LOSS;
}

static void take_time_record(struct ring_walker *walker, uint32_t type, uint64_t value)
{
	if (type == RING_TIME_EXTEND)
		walker->time += value;
	else
		walker->time = walker->time >> ABSOLUTE_TIME_BITS << ABSOLUTE_TIME_BITS | value;
}

enum ring_step ring_next_slow(struct ring_walker *walker, const struct ring_layout *layout,
			      struct ring_event *event, int64_t *lost)
{
	for (;;) {
		const uint8_t *at = walker->at;
		size_t left = (size_t)(walker->end - at);
		uint32_t type, delta;

		if (!left) {
			if (walker->next_page == walker->block_end)
				return RING_STEP_END;

			enum ring_step step = open_page(walker, layout, lost);

			if (step != RING_STEP_EVENT)
				return step;
			continue;
		}
		if (left < 4)
			return give_up_page(walker);
		ring_split_word(load_u32(at, layout->swap), layout->swap, &type, &delta);
		if (type == RING_PADDING && !delta) {
			walker->at = walker->end;
			continue;
		}
		if (left < 8)
			return give_up_page(walker);

		uint64_t second = load_u32(at + 4, layout->swap);

		if (type >= RING_TIME_EXTEND) {
			take_time_record(walker, type, (second << RING_DELTA_BITS) + delta);
			walker->at += 8;
			continue;
		}

		bool is_short = type != RING_LONG_DATA && type != RING_PADDING;
		uint64_t size = 4 + (is_short ? type * 4 : (second + 3) / 4 * 4);

		if (size > left || size < 8)
			return give_up_page(walker);
		walker->at += size;
		walker->time += delta;
		if (type != RING_PADDING) {
			uint32_t header_size = is_short ? 4 : 8;

			*event = (struct ring_event){ at + header_size,
						      (uint32_t)size - header_size, walker->time };
			return RING_STEP_EVENT;
		}
	}
}

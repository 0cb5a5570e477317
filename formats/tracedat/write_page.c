#include "formats/tracedat/write_page.h"

#define LONGEST_SHORT_PAYLOAD ((size_t)RING_LAST_SHORT_DATA * 4)
#define DELTA_MASK ((UINT64_C(1) << RING_DELTA_BITS) - 1)

static size_t padded_size(size_t size)
{
	return MAX(roundup(size, 4), 4);
}

static size_t header_size(const struct page_builder *builder)
{
	return 8 + (size_t)builder->abi.long_size;
}

static void open_page(struct page_builder *builder, uint64_t time)
{
	page_builder_close(builder);
	builder->open = true;
	builder->start = builder->pages.size;
	builder->time = time;
	builder->flags = 0;
	buffer_put_unsigned(&builder->pages, 8, time);
	buffer_put_unsigned(&builder->pages, builder->abi.long_size, 0);
}

void page_builder_close(struct page_builder *builder)
{
	struct buffer *pages = &builder->pages;

	if (!builder->open)
		return;

	size_t length = pages->size - builder->start - header_size(builder);

	builder->open = false;
	store_unsigned(pages->data + builder->start + 8, builder->abi.long_size,
		       length | builder->flags, pages->swap);
	if (builder->flags & RING_LOST_COUNT_STORED)
		buffer_put_unsigned(pages, builder->abi.long_size, builder->lost);
	buffer_put_repeated(pages, 0, builder->start + builder->abi.page_size - pages->size);
}

bool page_builder_fits(const struct page_builder *builder, uint64_t time, size_t size)
{
	uint64_t delta = time - builder->time;
	size_t needed = padded_size(size) + (size > LONGEST_SHORT_PAYLOAD ? 8 : 4);

	/* Only a page's header can set the time back, or further on than an extension reaches. */
	if (!builder->open || time < builder->time || delta >> (RING_DELTA_BITS + 32))
		return false;
	if (delta > DELTA_MASK)
		needed += 8;
	if (builder->flags & RING_LOST_COUNT_STORED)
		needed += builder->abi.long_size;
	return needed <= builder->start + builder->abi.page_size - builder->pages.size;
}

/* @type must fit 5 bits, and @delta the other 27. */
static void put_event_word(struct page_builder *builder, uint64_t type, uint64_t delta)
{
	buffer_put_unsigned(&builder->pages, 4,
			    builder->abi.big_endian ? type << RING_DELTA_BITS | delta
						    : delta << (32 - RING_DELTA_BITS) | type);
}

int page_builder_add(struct page_builder *builder, uint64_t time, const void *payload, size_t size,
		     struct error *err)
{
	struct buffer *pages = &builder->pages;
	size_t padded = padded_size(size);

	if (padded + 8 > builder->abi.page_size - header_size(builder))
		return error_set(err, "an event of %zu bytes does not fit a page of %u", size,
				 builder->abi.page_size);
	if (!page_builder_fits(builder, time, size))
		open_page(builder, time);

	uint64_t delta = time - builder->time;

	if (delta > DELTA_MASK && pages->size == builder->start + header_size(builder)) {
		/* trace-cmd overlooks a page's loss if a time extension comes first. */
		store_unsigned(pages->data + builder->start, 8, time, pages->swap);
		delta = 0;
	} else if (delta > DELTA_MASK) {
		put_event_word(builder, RING_TIME_EXTEND, delta & DELTA_MASK);
		buffer_put_unsigned(pages, 4, delta >> RING_DELTA_BITS);
		delta = 0;
	}
	if (size > LONGEST_SHORT_PAYLOAD) {
		put_event_word(builder, RING_LONG_DATA, delta);
		buffer_put_unsigned(pages, 4, padded + 4);
	} else {
		put_event_word(builder, padded / 4, delta);
	}
	buffer_put(pages, payload, size);
	buffer_put_repeated(pages, 0, padded - size);
	builder->time = time;
	return 0;
}

void page_builder_add_loss(struct page_builder *builder, uint64_t time, int64_t count)
{
	open_page(builder, time);
	builder->flags = RING_EVENTS_LOST | (count == NO_VALUE ? 0 : RING_LOST_COUNT_STORED);
	builder->lost = (uint64_t)count;
}

/* Lays single events out in pages, as the kernel's ring buffer does. */
#pragma once

#include "formats/tracedat/write_metadata.h"

/* Set `abi`, and `pages` to an abi_buffer(); leave the rest zero. */
struct page_builder {
	struct trace_abi abi;
	/* Whole pages, then the open one. The caller may empty it after page_builder_close(). */
	struct buffer pages;
	bool open;
	size_t start;	/* of the open page */
	uint64_t time;	/* of its latest event */
	uint32_t flags; /* for its commit word */
	uint64_t lost;
};

/* Tells whether the event would go on the open page. */
bool page_builder_fits(const struct page_builder *builder, uint64_t time, size_t size);
/* Fails if the payload is too large for any page. */
int page_builder_add(struct page_builder *builder, uint64_t time, const void *payload, size_t size,
		     struct error *err);
/* Opens a page that says events were lost before @time. @count may be NO_VALUE. */
void page_builder_add_loss(struct page_builder *builder, uint64_t time, int64_t count);
void page_builder_close(struct page_builder *builder);

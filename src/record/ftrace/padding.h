/*
 * The kernel reuses its ring-buffer pages, and writes only an event's fields. So the bytes between
 * and after those hold scraps of older events, which mean nothing and do not compress.
 */
#pragma once

#include "formats/tracedat/write_metadata.h"

/* Zeroed, it knows no event. */
struct padding {
	ARRAY(struct event_padding *) by_id; /* NULL for an event that is left as it is */
};

/* Learns where the classes' tracepoints among @meta's formats have padding. */
void padding_learn(struct padding *padding, const struct tracing_metadata *meta);
/* Sets the padding of the events in @pages to zero. */
void padding_clear(const struct padding *padding, struct buffer *pages,
		   const struct trace_abi *abi);
void padding_free(struct padding *padding);

/* The header of a converted perf.data: its attributes and features. */
#pragma once

#include "convert/conversion.h"
#include "formats/perf/write_header.h"

struct written_attr {
	struct perf_event_attr attr;
	const struct event_type *type; /* NULL for the one that stands in when there is no other */
	ARRAY(uint64_t) ids;	       /* the first is the one that its samples carry */
};

struct perf_attrs {
	ARRAY(struct written_attr) all;
	struct map new_ids; /* from a counter's id in the input */
	uint64_t last_id;
	struct perf_header header;
};

/* Fills in all of the header but the symbols. Each series gets an attribute, and notes it. */
void perf_attrs_build(struct perf_attrs *attrs, struct conversion *conversion);
void perf_attrs_free(struct perf_attrs *attrs);

/* The most that one compressed record unpacks to. */
#define PERF_LARGEST_BATCH (512U << 10)

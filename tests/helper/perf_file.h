/*
 * A perf.data's records, held back in a temporary file. Its header comes first, yet only the end
 * of the script tells which events it names, and which of them have call chains.
 */
#pragma once

#include "formats/perf/write_header.h"

/* What is known of a held record. */
struct held_record {
	/* A sample's attribute, and where its empty call chain lies; else NULL and 0. */
	const struct perf_event_attr *attr;
	uint16_t empty_chain_offset;
	uint16_t size;
	int32_t cpu; /* -1 for what perf itself would have made up */
};

/* Holds the one record in @record, and empties it. */
void hold_record(struct buffer *record, struct held_record about);
void write_perf_file(struct perf_header *header);

/* Wraps records in perf's compressed records. Together these form one zstd stream. */
#pragma once

#include "base/files/codec.h"

/* Set the first four, and leave the rest zero. */
struct perf_packer {
	uint32_t record_type; /* PERF_TOOL_COMPRESSED, or COMPRESSED2 for perf 6.16 and later */
	int level;
	const struct zstd_tuning *tuning; /* or NULL */
	bool whole_frames; /* perf_pack() ends its frame, so the next is unpacked without it */
	struct codec codec;
	struct buffer packed;
	size_t held; /* plain bytes that are not yet in records */
};

/* Takes @plain in, for the next perf_pack() to put out. */
int perf_pack_hold(struct perf_packer *packer, const void *plain, size_t size, struct error *err);
/*
 * Appends records to @out that unpack to what is held and all of @plain, which may end inside a
 * record. Together these must be within what perf_header_set_compressed() was told.
 */
int perf_pack(struct perf_packer *packer, const void *plain, size_t size, struct buffer *out,
	      struct error *err);
void perf_packer_free(struct perf_packer *packer);

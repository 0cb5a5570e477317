/* Wraps records in perf's compressed records. Together these form one zstd stream. */
#pragma once

#include "base/files/codec.h"

/* Set the first three, and leave the rest zero. */
struct perf_packer {
	uint32_t record_type; /* PERF_TOOL_COMPRESSED, or COMPRESSED2 for perf 6.16 and later */
	int level;
	bool whole_frames; /* each call's output can be unpacked without what came before it */
	struct codec codec;
	struct buffer packed;
};

/*
 * Appends records to @out that unpack to all of @plain, which may end inside a record. @size must
 * be within what perf_header_set_compressed() was told.
 */
int perf_pack(struct perf_packer *packer, const void *plain, size_t size, struct buffer *out,
	      struct error *err);
void perf_packer_free(struct perf_packer *packer);

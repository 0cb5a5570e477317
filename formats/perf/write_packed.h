/* Wraps records in perf's compressed records. Together these form one zstd stream. */
#pragma once

#include "base/buffer.h"

/* Set all but `stream`, which starts as NULL. */
struct perf_packer {
	uint32_t record_type; /* PERF_TOOL_COMPRESSED, or COMPRESSED2 for perf 6.16 and later */
	int level;
	bool whole_frames; /* each call's output can be unpacked without what came before it */
	struct ZSTD_CCtx_s *stream;
};

/*
 * Appends records to @out that unpack to all of @plain, which may end inside a record. @size must
 * be within what perf_header_set_compressed() was told.
 */
int perf_pack(struct perf_packer *packer, const void *plain, size_t size, struct buffer *out,
	      struct error *err);
void perf_packer_free(struct perf_packer *packer);

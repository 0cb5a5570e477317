#include "formats/perf/write_packed.h"

#include <zstd.h>

#include "base/bytes.h"
#include "formats/perf/write_record.h"

/* What a record's 16-bit size leaves after the header, a length and padding. */
#define RECORD_ROOM (UINT16_MAX - 32)

int perf_pack(struct perf_packer *packer, const void *plain, size_t size, struct buffer *out,
	      struct error *err)
{
	bool has_length = packer->record_type == PERF_TOOL_COMPRESSED2;
	ZSTD_inBuffer input = { .src = plain, .size = size };

	if (!packer->stream) {
		packer->stream = ZSTD_createCCtx();
		if (!packer->stream)
			return error_no_memory(err);
		ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_compressionLevel, packer->level);
	}
	for (size_t left = size; left;) {
		size_t start = perf_open_record(out, packer->record_type, 0);

		buffer_put_repeated(out, 0, has_length ? 8 : 0);

		ZSTD_outBuffer output = { .dst = buffer_reserve(out, RECORD_ROOM),
					  .size = RECORD_ROOM };

		if (!output.dst)
			return error_no_memory(err);
		left = ZSTD_compressStream2(packer->stream, &output, &input,
					    packer->whole_frames ? ZSTD_e_end : ZSTD_e_flush);
		if (ZSTD_isError(left))
			return error_set(err, "zstd: %s", ZSTD_getErrorName(left));
		left += input.size - input.pos;
		out->size += output.pos;
		if (has_length) {
			store_unsigned(out->data + start + 8, 8, output.pos, out->swap);
			buffer_put_repeated(out, 0, roundup(output.pos, 8) - output.pos);
		}
		perf_close_record(out, start);
	}
	return buffer_check(out, err);
}

void perf_packer_free(struct perf_packer *packer)
{
	ZSTD_freeCCtx(packer->stream);
	packer->stream = NULL;
}

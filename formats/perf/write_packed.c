#include "formats/perf/write_packed.h"

#include "formats/perf/write_record.h"

/* What a record's 16-bit size leaves after the header, a length and padding. */
#define RECORD_ROOM (UINT16_MAX - 32)

static int feed(struct perf_packer *packer, const void *plain, size_t size, enum codec_flush flush,
		struct error *err)
{
	packer->codec.kind = COMPRESSION_ZSTD;
	packer->codec.level = packer->level;
	packer->codec.tuning = packer->tuning;
	packer->held += size;
	return packer->held
		       ? codec_pack_stream(&packer->codec, plain, size, flush, &packer->packed, err)
		       : 0;
}

int perf_pack_hold(struct perf_packer *packer, const void *plain, size_t size, struct error *err)
{
	return feed(packer, plain, size, CODEC_MORE, err);
}

int perf_pack(struct perf_packer *packer, const void *plain, size_t size, struct buffer *out,
	      struct error *err)
{
	struct buffer *packed = &packer->packed;

	if (feed(packer, plain, size, packer->whole_frames ? CODEC_END : CODEC_FLUSH, err) < 0)
		return -1;
	for (size_t at = 0; at < packed->size; at += RECORD_ROOM) {
		size_t start = perf_open_record(out, packer->record_type, 0);
		size_t length = MIN(packed->size - at, RECORD_ROOM);
		bool has_length = packer->record_type == PERF_TOOL_COMPRESSED2;

		if (has_length)
			buffer_put_unsigned(out, 8, length);
		buffer_put(out, packed->data + at, length);
		buffer_put_repeated(out, 0, has_length ? align_size(length) - length : 0);
		perf_close_record(out, start);
	}
	packed->size = packer->held = 0;
	return 0;
}

void perf_packer_free(struct perf_packer *packer)
{
	codec_free(&packer->codec);
	buffer_free(&packer->packed);
}

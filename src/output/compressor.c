#include "output/compressor.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define GZIP_MEMORY_LEVEL 8

struct compressor {
	ZSTD_CCtx *zstd; /* NULL for gzip */
	z_stream gzip;
	uint8_t packed[64 << 10];
};

struct compressor *compressor_create(enum compression kind, int level)
{
	struct compressor *compressor = calloc(1, sizeof(*compressor));

	if (!compressor)
		return NULL;
	if (kind == COMPRESSION_ZSTD && (compressor->zstd = ZSTD_createCCtx())) {
		ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
		ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
		return compressor;
	}
	if (kind == COMPRESSION_ZLIB &&
	    deflateInit2(&compressor->gzip, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED,
			 GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
		return compressor;
	free(compressor);
	return NULL;
}

static int write_zstd(struct compressor *compressor, int fd, ZSTD_inBuffer *in, bool ends,
		      struct error *err)
{
	size_t left;

	do {
		ZSTD_outBuffer out = { compressor->packed, sizeof(compressor->packed), 0 };

		left = ZSTD_compressStream2(compressor->zstd, &out, in,
					    ends ? ZSTD_e_end : ZSTD_e_continue);
		if (ZSTD_isError(left))
			return error_set(err, "zstd: %s", ZSTD_getErrorName(left));
		if (write_all(fd, out.dst, out.pos, err) < 0)
			return -1;
	} while (in->pos < in->size || (ends && left));
	return 0;
}

int compressor_write(struct compressor *compressor, int fd, const void *data, size_t size,
		     bool ends, struct error *err)
{
	z_stream *gzip = &compressor->gzip;

	if (compressor->zstd)
		return write_zstd(compressor, fd, &(ZSTD_inBuffer){ data, size, 0 }, ends, err);
	gzip->next_in = data;
	gzip->avail_in = (uInt)size;
	do {
		gzip->next_out = compressor->packed;
		gzip->avail_out = sizeof(compressor->packed);
		if (deflate(gzip, ends ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR)
			return error_set(err, "zlib failed");
		if (write_all(fd, compressor->packed, sizeof(compressor->packed) - gzip->avail_out,
			      err) < 0)
			return -1;
	} while (!gzip->avail_out);
	return 0;
}

void compressor_free(struct compressor *compressor)
{
	if (compressor && compressor->zstd)
		ZSTD_freeCCtx(compressor->zstd);
	else if (compressor)
		deflateEnd(&compressor->gzip);
	free(compressor);
}

#include "base/files/codec.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* Added to zlib's window size, these make it write a gzip header, and read either header. */
#define ZLIB_GZIP_HEADER 16
#define ZLIB_EITHER_HEADER 32
#define ZLIB_MEMORY_LEVEL 8
#define ZLIB_STEP (64U << 10)

static const char *const names[] = {
	[COMPRESSION_NONE] = "none",
	[COMPRESSION_ZLIB] = "zlib",
	[COMPRESSION_ZSTD] = "zstd",
};

const char *compression_name(enum compression kind)
{
	return names[kind];
}

bool compression_from_name(const char *name, enum compression *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i])) {
			*kind = (enum compression)i;
			return true;
		}
	}
	return false;
}

static void tune(ZSTD_CCtx *packer, const struct zstd_tuning *tuning)
{
	ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, tuning->window);
	ZSTD_CCtx_setParameter(packer, ZSTD_c_hashLog, tuning->long_matches);
	ZSTD_CCtx_setParameter(packer, ZSTD_c_chainLog, tuning->short_matches);
	ZSTD_CCtx_setParameter(packer, ZSTD_c_minMatch, tuning->shortest_match);
}

static int pack_zstd(struct codec *codec, const void *plain, size_t size, enum codec_flush flush,
		     struct buffer *out, struct error *err)
{
	static const ZSTD_EndDirective directives[] = { ZSTD_e_continue, ZSTD_e_flush, ZSTD_e_end };
	ZSTD_inBuffer input = { plain, size, 0 };
	size_t room = ZSTD_compressBound(size), held;

	if (!codec->packer) {
		codec->packer = allocated(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, codec->level);
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_checksumFlag, codec->is_file);
		if (codec->tuning)
			tune(codec->packer, codec->tuning);
	}
	do {
		ZSTD_outBuffer output = { buffer_reserve(out, room), room, 0 };

		held = ZSTD_compressStream2(codec->packer, &output, &input, directives[flush]);
		if (ZSTD_isError(held))
			return error_set(err, "zstd: %s", ZSTD_getErrorName(held));
		out->size += output.pos;
	} while (input.pos < size || (flush != CODEC_MORE && held));
	return 0;
}

static int pack_zlib(struct codec *codec, const void *plain, size_t size, enum codec_flush flush,
		     struct buffer *out, struct error *err)
{
	static const int modes[] = { Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH };
	z_stream *stream = codec->deflater;

	if (!stream) {
		stream = codec->deflater = allocate(1, sizeof(*stream));
		if (deflateInit2(stream, codec->level ? codec->level : Z_DEFAULT_COMPRESSION,
				 Z_DEFLATED, MAX_WBITS + (codec->is_file ? ZLIB_GZIP_HEADER : 0),
				 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
			memory_exhausted();
	}
	if (size > UINT_MAX)
		return error_set(err, "zlib cannot take %zu bytes at once", size);
	stream->next_in = plain;
	stream->avail_in = (uInt)size;
	do {
		stream->next_out = buffer_reserve(out, ZLIB_STEP);
		stream->avail_out = ZLIB_STEP;
		if (deflate(stream, modes[flush]) == Z_STREAM_ERROR)
			return error_set(err, "zlib: %s", zError(Z_STREAM_ERROR));
		out->size += ZLIB_STEP - stream->avail_out;
	} while (!stream->avail_out);
	if (flush == CODEC_END)
		deflateReset(stream);
	return 0;
}

int codec_pack_stream(struct codec *codec, const void *plain, size_t size, enum codec_flush flush,
		      struct buffer *out, struct error *err)
{
	if (codec->kind == COMPRESSION_ZSTD)
		return pack_zstd(codec, plain, size, flush, out, err);
	if (codec->kind == COMPRESSION_ZLIB)
		return pack_zlib(codec, plain, size, flush, out, err);
	buffer_put(out, plain, size);
	return 0;
}

int codec_pack(struct codec *codec, const void *plain, size_t size, struct buffer *out,
	       struct error *err)
{
	return codec_pack_stream(codec, plain, size, CODEC_END, out, err);
}

static ZSTD_DCtx *unpacker_of(struct codec *codec)
{
	if (!codec->unpacker)
		codec->unpacker = allocated(ZSTD_createDCtx());
	return codec->unpacker;
}

static int unpack_zstd(struct codec *codec, struct cursor *packed, struct buffer *out, size_t room,
		       struct error *err)
{
	ZSTD_inBuffer input = { packed->data, packed->size, packed->pos };
	ZSTD_outBuffer output = { buffer_reserve(out, room), room, 0 };
	size_t wanted = ZSTD_decompressStream(unpacker_of(codec), &output, &input);

	packed->pos = input.pos;
	out->size += output.pos;
	return ZSTD_isError(wanted) ? error_set(err, "zstd: %s", ZSTD_getErrorName(wanted))
				    : !wanted;
}

static int unpack_zlib(struct codec *codec, struct cursor *packed, struct buffer *out, size_t room,
		       struct error *err)
{
	z_stream *stream = codec->inflater;

	if (!stream) {
		stream = codec->inflater = allocate(1, sizeof(*stream));
		if (inflateInit2(stream, MAX_WBITS + ZLIB_EITHER_HEADER) != Z_OK)
			memory_exhausted();
	}
	stream->next_in = packed->data + packed->pos;
	stream->avail_in = (uInt)MIN(cursor_left(packed), UINT_MAX);
	stream->next_out = buffer_reserve(out, room);
	stream->avail_out = (uInt)MIN(room, UINT_MAX);

	int status = inflate(stream, Z_NO_FLUSH);

	packed->pos = (size_t)(stream->next_in - packed->data);
	out->size = (size_t)(stream->next_out - out->data);
	if (status == Z_STREAM_END)
		inflateReset(stream);
	else if (status != Z_OK && status != Z_BUF_ERROR)
		return error_set(err, "zlib: %s", stream->msg ? stream->msg : zError(status));
	return status == Z_STREAM_END;
}

int codec_unpack_stream(struct codec *codec, struct cursor *packed, struct buffer *out, size_t room,
			struct error *err)
{
	return codec->kind == COMPRESSION_ZSTD ? unpack_zstd(codec, packed, out, room, err)
					       : unpack_zlib(codec, packed, out, room, err);
}

int codec_unpack(struct codec *codec, const void *packed, size_t packed_size, void *plain,
		 size_t plain_size, struct error *err)
{
	size_t unpacked = packed_size;

	if (codec->kind == COMPRESSION_ZSTD) {
		unpacked = ZSTD_decompressDCtx(unpacker_of(codec), plain, plain_size, packed,
					       packed_size);
		if (ZSTD_isError(unpacked))
			return error_set(err, "zstd: %s", ZSTD_getErrorName(unpacked));
	} else if (codec->kind == COMPRESSION_ZLIB) {
		uLongf size = plain_size;
		int status = uncompress(plain, &size, packed, packed_size);

		if (status != Z_OK)
			return error_set(err, "zlib: %s", zError(status));
		unpacked = size;
	} else if (packed_size == plain_size) {
		memcpy(plain, packed, plain_size);
	}
	if (unpacked != plain_size)
		return error_set(err, "unpacks to %zu bytes, not the stated %zu", unpacked,
				 plain_size);
	return 0;
}

void codec_free(struct codec *codec)
{
	ZSTD_freeCCtx(codec->packer);
	ZSTD_freeDCtx(codec->unpacker);
	deflateEnd(codec->deflater);
	inflateEnd(codec->inflater);
	free(codec->deflater);
	free(codec->inflater);
	*codec = (struct codec){ .kind = codec->kind, .level = codec->level };
}

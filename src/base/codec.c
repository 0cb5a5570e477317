#include "base/codec.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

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

static int pack_zstd(struct codec *codec, const void *plain, size_t size, struct buffer *out,
		     struct error *err)
{
	size_t bound = ZSTD_compressBound(size);
	uint8_t *room = buffer_reserve(out, bound);

	if (!codec->packer)
		codec->packer = ZSTD_createCCtx();
	if (!room || !codec->packer)
		return error_no_memory(err);

	size_t packed = ZSTD_compressCCtx(codec->packer, room, bound, plain, size, codec->level);

	if (ZSTD_isError(packed))
		return error_set(err, "zstd: %s", ZSTD_getErrorName(packed));
	out->size += packed;
	return 0;
}

static int pack_zlib(const struct codec *codec, const void *plain, size_t size, struct buffer *out,
		     struct error *err)
{
	uLongf packed = compressBound(size);
	uint8_t *room = buffer_reserve(out, packed);

	if (!room)
		return error_no_memory(err);

	int status = compress2(room, &packed, plain, size,
			       codec->level ? codec->level : Z_DEFAULT_COMPRESSION);

	if (status != Z_OK)
		return error_set(err, "zlib: %s", zError(status));
	out->size += packed;
	return 0;
}

int codec_pack(struct codec *codec, const void *plain, size_t size, struct buffer *out,
	       struct error *err)
{
	if (codec->kind == COMPRESSION_ZSTD)
		return pack_zstd(codec, plain, size, out, err);
	if (codec->kind == COMPRESSION_ZLIB)
		return pack_zlib(codec, plain, size, out, err);
	buffer_put(out, plain, size);
	return buffer_check(out, err);
}

int codec_unpack(struct codec *codec, const void *packed, size_t packed_size, void *plain,
		 size_t plain_size, struct error *err)
{
	size_t unpacked = packed_size;

	if (codec->kind == COMPRESSION_ZSTD) {
		if (!codec->unpacker)
			codec->unpacker = ZSTD_createDCtx();
		if (!codec->unpacker)
			return error_no_memory(err);
		unpacked = ZSTD_decompressDCtx(codec->unpacker, plain, plain_size, packed,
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
	codec->packer = NULL;
	codec->unpacker = NULL;
}

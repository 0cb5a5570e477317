/* Whole blocks through zstd or zlib. A codec keeps its contexts, so each thread needs its own. */
#pragma once

#include "base/buffer.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_ZLIB,
	COMPRESSION_ZSTD,
};

/* Set `kind`, and `level` if not the library's default; leave the rest zero. */
struct codec {
	enum compression kind;
	int level;
	struct ZSTD_CCtx_s *packer;
	struct ZSTD_DCtx_s *unpacker;
};

/* "none", "zlib" and "zstd". */
const char *compression_name(enum compression kind);
bool compression_from_name(const char *name, enum compression *kind);

/* Appends one zstd frame or zlib stream to @out. */
int codec_pack(struct codec *codec, const void *plain, size_t size, struct buffer *out,
	       struct error *err);
/* Fails unless the data unpacks to exactly @plain_size bytes. */
int codec_unpack(struct codec *codec, const void *packed, size_t packed_size, void *plain,
		 size_t plain_size, struct error *err);
void codec_free(struct codec *codec);

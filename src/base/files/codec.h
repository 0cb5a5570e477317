/* All use of zstd and zlib for compression. A codec keeps state, so each thread needs its own. */
#pragma once

#include "base/containers/buffer.h"
#include "base/cursor.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_ZLIB,
	COMPRESSION_ZSTD,
};

/* These replace the values of a zstd level. */
struct zstd_tuning {
	int window, long_matches, short_matches; /* log2 of their sizes; the last two are tables */
	int shortest_match;
};

/* Set `kind`, and if need be the next three; leave the rest zero. */
struct codec {
	enum compression kind;
	int level;    /* 0 for the library's default */
	bool is_file; /* packs as the tools gzip and zstd do, with a checksum */
	const struct zstd_tuning *tuning;
	struct ZSTD_CCtx_s *packer;
	struct ZSTD_DCtx_s *unpacker;
	struct z_stream_s *deflater, *inflater;
};

enum codec_flush {
	CODEC_MORE,  /* some of the input may be held back */
	CODEC_FLUSH, /* the output so far unpacks to all input so far */
	CODEC_END,   /* the same, and the next call starts a new frame */
};

/* The names are "none", "zlib" and "zstd". */
const char *compression_name(enum compression kind);
bool compression_from_name(const char *name, enum compression *kind);

/* Packs the next part of a stream, and appends what comes out to @out. */
int codec_pack_stream(struct codec *codec, const void *plain, size_t size, enum codec_flush flush,
		      struct buffer *out, struct error *err);
/*
 * Unpacks some of @packed, and appends at most @room bytes to @out, also before a fault. Gives 1 at
 * the end of a frame, after which another may follow; else 0, or -1. If it has filled the room,
 * more may come without further input. zlib takes gzip too.
 */
int codec_unpack_stream(struct codec *codec, struct cursor *packed, struct buffer *out, size_t room,
			struct error *err);

/* Appends one zstd frame or zlib stream to @out. */
int codec_pack(struct codec *codec, const void *plain, size_t size, struct buffer *out,
	       struct error *err);
/* Fails unless the data unpacks to exactly @plain_size bytes. */
int codec_unpack(struct codec *codec, const void *packed, size_t packed_size, void *plain,
		 size_t plain_size, struct error *err);
void codec_free(struct codec *codec);

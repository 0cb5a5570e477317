/* One gzip or zstd stream onto a descriptor. */
#pragma once

#include "base/codec.h"

struct compressor;

/* COMPRESSION_ZLIB gives gzip. @level 0 is the library's default. NULL if there is no memory. */
struct compressor *compressor_create(enum compression kind, int level);
/* Call it last with @ends. */
int compressor_write(struct compressor *compressor, int fd, const void *data, size_t size,
		     bool ends, struct error *err);
/* Accepts NULL. */
void compressor_free(struct compressor *compressor);

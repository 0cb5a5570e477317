/* Where a command's data goes: the file of -o, whole or not at all, or standard output. */
#pragma once

#include "base/codec.h"
#include "base/staged_file.h"
#include "output/sink.h"

struct destination {
	struct sink sink;
	struct staged_file file; /* fd is -1 for standard output */
};

/* NULL and "-" are standard output. NULL after a failure. */
struct destination *destination_open(const char *path, struct error *err);
/* Call it before any output. COMPRESSION_ZLIB gives gzip. */
void destination_compress(struct destination *destination, enum compression kind, int level);
/* Keeps the file unless @status is negative. Gives @status, or -1 if writing failed. */
int destination_close(struct destination *destination, int status, struct error *err);

/* A command's data goes to standard output, or whole or not at all to the file of -o. */
#pragma once

#include "analyze/options/compression.h"
#include "base/files/staged_file.h"
#include "output/sink.h"

struct destination {
	struct sink sink;
	struct staged_file file; /* Its fd is -1 for standard output. */
};

/* A @path of NULL or "-" is standard output. The result is NULL after a failure. */
struct destination *destination_open(const char *path, struct error *err);
/* Call it before any output. */
void destination_compress(struct destination *destination, struct compression_choice choice);
/* Keeps the file unless @status is negative. Gives @status, or -1 if writing failed. */
int destination_close(struct destination *destination, int status, struct error *err);

/* Reads the options --compression and -z. */
#pragma once

#include "analyze/options/invocation.h"
#include "base/files/codec.h"

struct compression_choice {
	enum compression kind; /* COMPRESSION_ZLIB stands for gzip too. */
	int level;
};

extern const struct option_spec compression_level_option;

/* @otherwise applies without --compression. */
int compression_choose(const struct invocation *call, enum compression otherwise,
		       struct compression_choice *choice, struct error *err);

/* Recognises the formats that people mistake for ours. */
#pragma once

#include "base/error.h"

#define CTF_MESSAGE                                                                                \
	"a CTF trace, which is not read; use the perf.data or trace.dat that it was made from, "   \
	"or record again"

/* Fails, saying what to do, if @head starts a file of a well-known format that is not read. */
int refuse_foreign_format(const uint8_t *head, size_t size, struct error *err);

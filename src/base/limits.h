/* Limits on what a trace may hold. docs/formats.md lists them for users. */
#pragma once

#include <stdint.h>

#define LIMIT_CPUS 65536
#define LIMIT_EVENT_TYPES 65536
#define LIMIT_FIELDS 1024
#define LIMIT_STACK_DEPTH 8192
#define LIMIT_INSTANCES 1024
/* The fields of a text trace's line must fit the 16-bit offsets of a payload. */
#define LIMIT_LINE_LENGTH 32768
#define LIMIT_PAGE_SIZE (16U << 20)
/* A section is a block of metadata, such as the symbols. Both sizes are those once unpacked. */
#define LIMIT_SECTION_SIZE (256U << 20)
/* All metadata of a version 6 trace.dat is mapped at once, also by a 32-bit program. */
#define LIMIT_HEADER_SIZE (128U << 20)
#define LIMIT_CHUNK_SIZE (64U << 20)
/* Times stay below this (146 years), so that sums of two never overflow. */
#define LIMIT_TIME (INT64_C(1) << 62)

/* A compressed stream states no size, so it is held to a ratio that no real trace comes near. */
#define LIMIT_EXPANSION_MESSAGE "unpacks to more than the limit of 256 MiB plus 1000 times its size"

static inline int limit_expansion_exceeded(uint64_t packed_size, uint64_t plain_size)
{
	return plain_size > LIMIT_SECTION_SIZE &&
	       (plain_size - LIMIT_SECTION_SIZE) / 1000 > packed_size;
}

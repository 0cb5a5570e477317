/* Event formats, and payloads filled by their offsets. */
#pragma once

#include "formats/tracedat/write_metadata.h"
#include "tests/helper/words.h"

#define STACK_EVENT_ID 4

enum field_shape {
	FIELD_NUMBER,
	FIELD_ARRAY,
	FIELD_DATA_LOC,
	FIELD_REL_LOC,
};

struct script_field {
	char name[64];
	enum field_shape shape;
	bool text;
	uint32_t offset;
	uint32_t size; /* 0 for an array that takes the rest of the event */
	uint32_t item_size;
};

struct format {
	char system[64];
	char name[64];
	uint32_t id;
	struct buffer text;
	ARRAY(struct script_field) fields;
	uint32_t fixed_size;
	bool wanted; /* in the file */
	struct perf_source *source;
};

void add_builtin_formats(const struct trace_abi *abi);
/* Takes over @text, and replaces any format of the same system and name. */
struct format *add_format(const struct trace_abi *abi, const char *system, struct buffer text);
/* By NAME or SYSTEM:NAME; or NULL. */
struct format *find_format(const char *name);
void store_wanted_formats(struct tracing_metadata *meta);
/* The size of a C type on that machine. */
uint32_t type_size(const struct trace_abi *abi, const char *type);
/* Replaces the contents of @payload. */
void fill_payload(struct buffer *payload, const struct format *format, uint8_t flags, int32_t tid,
		  struct words values);

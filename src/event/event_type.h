/* An event type says what a kind of event is called, and where its fields lie in a payload. */
#pragma once

#include "base/bytes.h"
#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "base/error.h"
#include "event/event.h"

enum field_kind {
	FIELD_INTEGER, /* of 1, 2, 4 or 8 bytes; pointers too */
	FIELD_TEXT,
	FIELD_BYTES, /* any other array or structure */
};

enum field_place {
	FIELD_FIXED,
	FIELD_TO_END,	/* from its offset to the end of the payload */
	FIELD_DATA_LOC, /* a u32 of length << 16 | offset from the payload's start */
	FIELD_REL_LOC,	/* the same, with the offset from the end of the u32 */
	FIELD_MESSAGE,	/* not in the payload: the event's `message` */
};

struct field {
	const char *name;
	const char *c_type;
	enum field_kind kind;
	enum field_place place;
	uint32_t offset;
	uint32_t size;
	uint32_t element_size; /* of an array, or 0 */
	bool is_signed;
	bool is_pointer;
	bool is_common;
	bool is_optional; /* an integer that holds NO_VALUE where an event lacks it */
	bool swap;
	uint32_t int_end; /* offset + 4 for a signed integer of that size in our byte order, or 0 */
};

struct event_type {
	const char *system; /* NULL if unknown, or if this is no tracepoint */
	const char *name;
	const char *full_name; /* system:name, or the name alone */
	uint32_t index;	       /* in the type table: dense, so it can index arrays */
	uint32_t id;	       /* a tracepoint's number in its kernel */
	uint32_t pmu;	       /* a counter's type and config, as perf_event_open() takes them */
	uint64_t config;
	bool is_tracepoint;
	bool recorded;	   /* the trace says it was enabled, or one has been read */
	bool has_message;  /* a marker or a trace_printk(), whose text is the field `buf` */
	bool is_unchecked; /* its format is from another file, and has met no payload yet */

	const char *format_text; /* NULL if the trace has no format for it */
	const char *print_format;
	bool parsed; /* the members below are set */
	const struct field *fields;
	uint32_t field_count;
	const struct field *common_pid, *common_flags; /* or NULL */
};

/* A type table holds the event types of one trace. A zeroed one is empty. */
struct type_table {
	ARRAY(struct event_type *) types;
	ARRAY(struct event_type *) by_id;
	struct arena arena;
	bool swap;	    /* of the payloads */
	uint32_t long_size; /* of the kernel */
	bool is_from_text;  /* the formats and payloads are made up from lines of text */
};

/* Adds a type with no fields. @system may be NULL. */
struct event_type *type_table_add(struct type_table *type_table, const char *system,
				  const char *name, struct error *err);
/* Adds a tracefs format file, to be parsed on first use. One with no name or ID is ignored. */
int type_table_add_format(struct type_table *type_table, const char *system, const char *text,
			  size_t size, struct error *err);
/* Readies tracepoint @id for use and marks it recorded. One with no format gets no fields. */
struct event_type *type_table_use_tracepoint(struct type_table *type_table, uint16_t id,
					     struct error *err);
void type_table_free(struct type_table *type_table);

/* Gives tracepoint @id as it is, perhaps not yet parsed, or NULL. */
static inline struct event_type *type_table_find(const struct type_table *type_table, uint16_t id)
{
	return id < type_table->by_id.count ? type_table->by_id.items[id] : NULL;
}

static inline struct event_type *type_table_tracepoint(struct type_table *type_table, uint16_t id,
						       struct error *err)
{
	struct event_type *type = type_table_find(type_table, id);

	return likely(type && type->recorded) ? type
					      : type_table_use_tracepoint(type_table, id, err);
}

/* Tells whether @type is @full_name, given as system:name. An unknown system matches any. */
bool event_type_is(const struct event_type *type, const char *full_name);
/* Gives the field of that name and kind, or NULL. */
const struct field *event_type_field(const struct event_type *type, const char *name,
				     enum field_kind kind);

static inline bool field_is_present(const struct field *field, const struct event *event)
{
	return field && field->offset + field->size <= event->payload_size;
}

/* Where common_pid ends in the payloads of every real kernel. */
#define COMMON_PID_END 8

/* Whether a reader may take the tid from the four bytes before that, as they are. */
static inline bool event_type_has_usual_tid(const struct event_type *type)
{
	const struct field *tid = type->common_pid;

	return tid && !tid->swap && tid->size == 4 && tid->offset + tid->size == COMMON_PID_END;
}

/* Call this once a field's offset, size, sign and byte order are set. */
static inline void field_note_layout(struct field *field)
{
	field->int_end =
		field->is_signed && field->size == 4 && !field->swap ? field->offset + 4 : 0;
}

/* Most fields are a plain int, which one comparison finds present. */
static inline bool field_is_whole_int(const struct field *field, const struct event *event)
{
	return field && field->int_end - 1 < event->payload_size;
}

/* Gives an integer field's value, or NO_VALUE if @field is NULL or the payload is too short. */
static inline int64_t field_integer(const struct field *field, const struct event *event)
{
	if (likely(field_is_whole_int(field, event)))
		return (int32_t)load_u32(event->payload + field->offset, false);
	if (unlikely(!field_is_present(field, event)))
		return NO_VALUE;

	const uint8_t *at = event->payload + field->offset;

	return field->is_signed ? load_signed(at, field->size, field->swap)
				: (int64_t)load_unsigned(at, field->size, field->swap);
}

/* Does the same, but extends the sign whatever the format says. */
static inline int64_t field_signed(const struct field *field, const struct event *event)
{
	if (likely(field_is_whole_int(field, event)))
		return (int32_t)load_u32(event->payload + field->offset, false);
	if (unlikely(!field_is_present(field, event)))
		return NO_VALUE;
	return load_signed(event->payload + field->offset, field->size, field->swap);
}

/*
 * Gives a field's bytes, which for text end at its NUL. Gives NULL if @field is NULL or the bytes
 * lie outside the payload.
 */
const char *field_bytes(const struct field *field, const struct event *event, size_t *size);

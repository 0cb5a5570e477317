/*
 * The fields of a text trace's event types are learnt from all the lines, and only then become
 * formats in the type table. Values stay text until a payload is built from them.
 */
#pragma once

#include "base/containers/buffer.h"
#include "base/containers/intern.h"
#include "base/limits.h"
#include "event/event_type.h"
#include "formats/text/substring.h"

enum value_kind {
	VALUE_ANY = '?', /* an integer if all the field's values are, else text */
	VALUE_DECIMAL = 'd',
	VALUE_HEX = 'x',
	VALUE_POINTER = 'p',
	VALUE_SYMBOL = 'f', /* a name, less its offset and module, or an address */
	VALUE_TEXT = 's',
	VALUE_WORD = 'w',   /* text with no blank */
	VALUE_DEVICE = 'v', /* major,minor */
	VALUE_COMM = 'c',
	VALUE_STATE = 't',
	VALUE_HANDLED = 'h',
	VALUE_RESUME = 'r',
	VALUE_BEGIN = 'b',
	VALUE_HCALL_RESULT = 'e',
	VALUE_LOCK_FLAGS = 'k',
	VALUE_ACTION = 'a', /* names the number before it, and is no field itself */
	VALUE_MICROSECONDS = 'u',
	VALUE_SECONDS = 'n', /* with decimals, or else nanoseconds */
	VALUE_CONTEXT = 'l', /* of timerlat */
};

struct text_field {
	const char *name;
	enum value_kind kind;
	bool is_seen;
	/* What its values have looked like, which decides its type. */
	bool not_number, not_pointer, has_hex;
	uint32_t offset; /* in the payload; 0 if it has no place */
	bool is_text;
};

#define MOST_PATTERNS 5

struct event_patterns {
	const char *events; /* their names, with a space before and after each */
	const char *patterns[MOST_PATTERNS + 1]; /* to try in turn, with NULL after the last */
	bool keeps_text; /* the whole body is the field `text` as well, as for any prose */
};

/* A piece of a pattern is literal text and then a hole. The last piece has text alone. */
struct piece {
	struct substring text;
	int field; /* -1 in the last piece */
};

#define MOST_NAMED_NUMBERS 16

/* The states seen in sched_switch show which kernel or plugin printed them. */
struct state_survey {
	uint32_t letters;	 /* by place in the table of all letters */
	uint64_t bits, lone_bit; /* of those given as numbers: all, and the highest seen alone */
	bool has_lone_w;
};

struct text_type {
	struct text_types *owner;
	const char *system, *name;
	uint32_t index;
	bool is_tracepoint, has_flags, keeps_text;
	bool pairs_by_cpu; /* set only if its system is known */
	ARRAY(struct text_field) fields;
	const struct piece *patterns[MOST_PATTERNS + 1];
	const char *number_names[MOST_NAMED_NUMBERS];
	struct state_survey states;

	const struct event_type *published;
	uint32_t fixed_size;
	char state_letters[32]; /* by bit */
};

struct text_types {
	struct intern_set by_name;
	ARRAY(struct text_type *) list;
	struct arena arena;
	struct error *fault; /* is set when a limit is passed */
};

struct text_value {
	uint32_t field;
	struct substring text;
};

/* The values of one line. */
struct text_values {
	struct text_type *type;
	uint32_t count;
	struct text_value items[LIMIT_FIELDS];
};

/* In patterns.c, this gives NULL if the event is not known. */
const struct event_patterns *patterns_of(const char *event);

/* In types.c, this finds or adds a type. A tracepoint's @name may be SYSTEM:NAME. */
struct text_type *text_type_find(struct text_types *types, struct substring name,
				 bool is_tracepoint);
/* Gives the index of the field, or -1. */
int text_field_index(const struct text_type *type, struct substring name);
/* Does the same, but adds a missing field with @kind. */
int text_field_add(struct text_type *type, struct substring name, enum value_kind kind);
void text_types_free(struct text_types *types);

/* values.c */
bool text_value_is_valid(enum value_kind kind, struct substring text);
/* Lets the type learn from a line's values. */
void text_values_note(const struct text_values *values);
/* Chooses the bit of each state letter, once all lines are noted. */
void text_type_settle_states(struct text_type *type);
/* Gives the value of a field that is not text, or NO_VALUE. */
int64_t text_value_integer(const struct text_type *type, const struct text_field *field,
			   struct substring text);

/* In split.c, this cuts @body into @values. It fails if fields that the event must have are
 * missing. */
bool text_split_fields(struct text_values *values, const char *body);
/* Does the same for a system call's `KEY: HEX, KEY: HEX)`. */
bool text_split_arguments(struct text_values *values, const char *body);
/* Adds one value, unless @text is empty. */
void text_values_add(struct text_values *values, const char *name, enum value_kind kind,
		     struct substring text);

/* publish.c */
int text_types_publish(struct text_types *types, struct type_table *type_table, struct error *err);
/* Makes @payload one of @type in which every field is missing. */
void text_payload_start(const struct text_type *type, int32_t tid, uint8_t flags,
			struct buffer *payload);
void text_payload_set(const struct text_type *type, const struct text_value *value,
		      struct buffer *payload);

/* A print format once it is parsed. */
#pragma once

#include "event/print/format.h"

enum print_op {
	OP_UNKNOWN, /* a name or a call that cannot be worked out here */
	OP_NUMBER,
	OP_TEXT,
	OP_FIELD, /* `value` is its index */
	OP_INDEX,
	OP_LENGTH,
	OP_CAST,
	OP_CHOICE,
	OP_PAIR, /* { value, name } */
	OP_SYMBOLIC,
	OP_FLAGS,
	OP_HEX,
	OP_HEX_STRING,
	OP_ARRAY,
	OP_MASK,
	/* Operators, on two operands. Those on one are rewritten with these. */
	OP_OR,
	OP_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_BIT_AND,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_GREATER,
	OP_AT_MOST,
	OP_AT_LEAST,
	OP_LEFT,
	OP_RIGHT,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
};

struct integer_type {
	uint8_t size;
	bool is_signed;
};

struct print_node {
	enum print_op op;
	struct integer_type type; /* of the result; for a comparison, of the operands */
	uint32_t height;
	int64_t value;
	const char *text;
	struct print_node *first, *next; /* its first operand; its parent's next */
};

/* Literal text, and then one conversion unless `letter` is 0. */
struct print_piece {
	const char *literal;
	size_t literal_size;
	char flags[8];
	const struct print_node *width, *precision; /* or NULL */
	uint8_t size;
	char letter;
	char pointer_kind[4]; /* what follows %p */
	const struct print_node *argument;
	struct print_piece *next;
};

struct print_format {
	const struct field *fields;
	uint32_t field_count;
	const struct print_kernel *kernel;
	struct print_piece *pieces; /* NULL if the format makes no sense */
};

/* The expressions between commas in @text, linked by `next`. NULL if they make no sense. */
struct print_node *print_parse(const struct print_format *format, const char *text,
			       struct arena *arena);
/* False if it has no integer value. With NULL @values, no field has one. */
bool print_evaluate(const struct print_format *format, const struct print_value *values,
		    const struct print_node *node, int64_t *result);

static inline int64_t as_type(int64_t value, struct integer_type type)
{
	unsigned spare = type.size && type.size < 8 ? 64 - 8U * type.size : 0;
	uint64_t shifted = (uint64_t)value << spare;

	return type.is_signed ? (int64_t)shifted >> spare : (int64_t)(shifted >> spare);
}

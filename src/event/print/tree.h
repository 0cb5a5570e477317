/* A parsed print format is a list of expressions, each of which is a tree of nodes. */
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
	/* The rest are operators with two operands. Those with one are rewritten as these. */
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

struct print_node {
	enum print_op op;
	struct integer_type type; /* of the result; for a comparison, of the operands */
	uint32_t height;
	int64_t value;
	const char *text;
	struct print_node *first, *next; /* its first operand; its parent's next */
};

struct print_format {
	const struct field *fields;
	uint32_t field_count;
	const struct print_kernel *kernel;
	/* The printf format, with its arguments after it; NULL if they make no sense. */
	const struct print_node *list;
};

/* Gives the name in a { number, "name" }, or NULL if it is anything else. */
static inline const char *pair_name(const struct print_node *pair)
{
	return pair->op == OP_PAIR && pair->first->op == OP_NUMBER && pair->first->next
		       ? pair->first->next->text
		       : NULL;
}

/* Gives false if @node has no integer value. If @values is NULL, no field has one. */
bool print_evaluate(const struct print_format *format, const struct print_value *values,
		    const struct print_node *node, int64_t *result);

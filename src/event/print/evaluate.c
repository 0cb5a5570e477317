/* Works out the integer value of an expression, by C's rules. */
#include "event/print/tree.h"

static bool is_less(int64_t a, int64_t b, bool is_signed)
{
	return is_signed ? a < b : (uint64_t)a < (uint64_t)b;
}

static bool is_defined(enum print_op op, int64_t a, int64_t b)
{
	if (op == OP_DIVIDE || op == OP_REMAINDER)
		return b && (a != INT64_MIN || b != -1);
	return (op != OP_LEFT && op != OP_RIGHT) || (uint64_t)b < 64;
}

static uint64_t operate(enum print_op op, int64_t a, int64_t b, bool is_signed)
{
	uint64_t x = (uint64_t)a, y = (uint64_t)b;

	switch (op) {
	case OP_BIT_OR:
		return x | y;
	case OP_BIT_XOR:
		return x ^ y;
	case OP_BIT_AND:
		return x & y;
	case OP_EQUAL:
	case OP_UNEQUAL:
		return (a == b) == (op == OP_EQUAL);
	case OP_LESS:
	case OP_AT_LEAST:
		return is_less(a, b, is_signed) == (op == OP_LESS);
	case OP_GREATER:
	case OP_AT_MOST:
		return is_less(b, a, is_signed) == (op == OP_GREATER);
	case OP_LEFT:
		return x << y;
	case OP_RIGHT:
		return is_signed ? (uint64_t)(a >> y) : x >> y;
	case OP_ADD:
		return x + y;
	case OP_SUBTRACT:
		return x - y;
	case OP_MULTIPLY:
		return x * y;
	case OP_DIVIDE:
		return is_signed ? (uint64_t)(a / b) : x / y;
	default:
		return is_signed ? (uint64_t)(a % b) : x % y;
	}
}

/* NOLINTBEGIN(misc-no-recursion): the parser bounds a tree's height. */
static bool evaluate_operator(const struct print_format *format, const struct print_value *values,
			      const struct print_node *node, int64_t *result)
{
	int64_t a, b;

	if (!print_evaluate(format, values, node->first, &a))
		return false;
	if (node->op <= OP_AND && !a == (node->op == OP_AND)) {
		*result = !!a;
		return true;
	}
	if (!print_evaluate(format, values, node->first->next, &b))
		return false;
	if (node->op <= OP_AND) {
		*result = !!b;
		return true;
	}
	a = as_type(a, node->type);
	b = as_type(b, node->type);
	if (!is_defined(node->op, a, b))
		return false;
	*result = as_type((int64_t)operate(node->op, a, b, node->type.is_signed), node->type);
	return true;
}

static bool evaluate_on_array(const struct print_format *format, const struct print_value *values,
			      const struct print_node *node, int64_t *result)
{
	const struct print_value *array =
		values && node->first->op == OP_FIELD ? &values[node->first->value] : NULL;
	size_t size = node->type.size;
	int64_t index;

	if (!array || !array->bytes)
		return false;
	*result = (int64_t)array->size;
	if (node->op == OP_LENGTH)
		return true;
	if (size & (size - 1) || !print_evaluate(format, values, node->first->next, &index) ||
	    (uint64_t)index >= array->size / size)
		return false;
	*result =
		as_type((int64_t)load_unsigned((const uint8_t *)array->bytes + (size_t)index * size,
					       size, format->kernel->swap),
			node->type);
	return true;
}

bool print_evaluate(const struct print_format *format, const struct print_value *values,
		    const struct print_node *node, int64_t *result)
{
	switch (node->op) {
	case OP_NUMBER:
		*result = node->value;
		return true;
	case OP_FIELD:
		if (!values || !values[node->value].is_present || values[node->value].bytes)
			return false;
		*result = values[node->value].integer;
		return true;
	case OP_INDEX:
	case OP_LENGTH:
		return evaluate_on_array(format, values, node, result);
	case OP_CAST:
		if (!print_evaluate(format, values, node->first, result))
			return false;
		*result = as_type(*result, node->type);
		return true;
	case OP_CHOICE:
		return print_evaluate(format, values, node->first, result) &&
		       print_evaluate(format, values,
				      *result ? node->first->next : node->first->next->next,
				      result);
	default:
		return node->op >= OP_OR && evaluate_operator(format, values, node, result);
	}
}
/* NOLINTEND(misc-no-recursion) */

/* Works out the integer value of an expression, by C's rules. */
#include "event/print/tree.h"

static bool is_less(int64_t a, int64_t b, bool is_signed)
{
	return is_signed ? a < b : (uint64_t)a < (uint64_t)b;
}

static bool divide(const struct print_node *node, int64_t a, int64_t b, uint64_t *result)
{
	if (!b || (a == INT64_MIN && b == -1))
		return false;
	if (node->type.is_signed)
		*result = (uint64_t)(node->op == OP_DIVIDE ? a / b : a % b);
	else
		*result = node->op == OP_DIVIDE ? (uint64_t)a / (uint64_t)b
						: (uint64_t)a % (uint64_t)b;
	return true;
}

static bool operate(const struct print_node *node, int64_t a, int64_t b, uint64_t *result)
{
	bool is_signed = node->type.is_signed;
	uint64_t x = (uint64_t)a, y = (uint64_t)b;

	switch (node->op) {
	case OP_BIT_OR:
		*result = x | y;
		return true;
	case OP_BIT_XOR:
		*result = x ^ y;
		return true;
	case OP_BIT_AND:
		*result = x & y;
		return true;
	case OP_EQUAL:
	case OP_UNEQUAL:
		*result = (a == b) == (node->op == OP_EQUAL);
		return true;
	case OP_LESS:
	case OP_AT_LEAST:
		*result = is_less(a, b, is_signed) == (node->op == OP_LESS);
		return true;
	case OP_GREATER:
	case OP_AT_MOST:
		*result = is_less(b, a, is_signed) == (node->op == OP_GREATER);
		return true;
	case OP_LEFT:
		*result = x << y % 64;
		return y < 64;
	case OP_RIGHT:
		*result = is_signed ? (uint64_t)(a >> y % 64) : x >> y % 64;
		return y < 64;
	case OP_ADD:
		*result = x + y;
		return true;
	case OP_SUBTRACT:
		*result = x - y;
		return true;
	case OP_MULTIPLY:
		*result = x * y;
		return true;
	default:
		return divide(node, a, b, result);
	}
}

/* NOLINTBEGIN(misc-no-recursion): the parser bounds a tree's height. */
static bool evaluate_operator(const struct print_format *format, const struct print_value *values,
			      const struct print_node *node, int64_t *result)
{
	int64_t a, b;
	uint64_t bits;

	if (!print_evaluate(format, values, node->first, &a))
		return false;
	if (node->op <= OP_AND && !a == (node->op == OP_AND)) {
		*result = !!a;
		return true;
	}
	if (!print_evaluate(format, values, node->first->next, &b))
		return false;
	if (node->op <= OP_AND)
		bits = !!b;
	else if (!operate(node, as_type(a, node->type), as_type(b, node->type), &bits))
		return false;
	*result = as_type((int64_t)bits, node->type);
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

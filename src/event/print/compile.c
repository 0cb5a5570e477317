/* The printf format of a print format, into pieces that each have their argument. */
#include <ctype.h>
#include <stdlib.h>

#include "event/print/tree.h"

struct compiler {
	const struct print_format *format;
	struct arena *arena;
	const char *at;
	const struct print_node *arguments; /* those not used yet */
	bool failed;
};

static const struct print_node *take_argument(struct compiler *compiler)
{
	const struct print_node *argument = compiler->arguments;

	compiler->failed |= !argument;
	compiler->arguments = argument ? argument->next : NULL;
	return argument;
}

/* NULL if there is none. */
static const struct print_node *take_width(struct compiler *compiler)
{
	if (*compiler->at == '*') {
		compiler->at++;
		return take_argument(compiler);
	}
	if (!isdigit((unsigned char)*compiler->at))
		return NULL;

	struct print_node *number = arena_alloc(compiler->arena, sizeof(*number));
	char *end;
	int64_t value = strtoll(compiler->at, &end, 10);

	if (number)
		*number = (struct print_node){ .op = OP_NUMBER, .value = value };
	compiler->failed |= !number;
	compiler->at = end;
	return number;
}

static uint8_t take_size(struct compiler *compiler)
{
	char letter = *compiler->at;

	if (!letter || !strchr("hlLzZt", letter))
		return 4;

	bool doubled = compiler->at[1] == letter;

	compiler->at += 1 + doubled;
	if (letter == 'h')
		return doubled ? 1 : 2;
	return doubled || letter == 'L' ? 8 : (uint8_t)compiler->format->kernel->long_size;
}

/* Just after the percent sign. */
static void take_conversion(struct compiler *compiler, struct print_piece *piece)
{
	size_t count = strspn(compiler->at, "-+ #0");

	memcpy(piece->flags, compiler->at, MIN(count, sizeof(piece->flags) - 1));
	compiler->at += count;
	piece->width = take_width(compiler);
	if (*compiler->at == '.') {
		compiler->at++;
		piece->precision = take_width(compiler);
	}
	piece->size = take_size(compiler);
	piece->letter = *compiler->at;
	if (!piece->letter || !strchr("diouxXcsp", piece->letter)) {
		compiler->failed = true;
		return;
	}
	compiler->at++;
	for (count = 0; piece->letter == 'p' && isalnum((unsigned char)*compiler->at);
	     compiler->at++)
		if (count < sizeof(piece->pointer_kind) - 1)
			piece->pointer_kind[count++] = *compiler->at;
	piece->argument = take_argument(compiler);
}

static struct print_piece *make_pieces(struct compiler *compiler)
{
	struct print_piece *first = NULL, **end = &first;

	while (*compiler->at && !compiler->failed) {
		struct print_piece *piece = *end = arena_alloc(compiler->arena, sizeof(*piece));

		if (!piece)
			return NULL;
		end = &piece->next;
		piece->literal = compiler->at;
		piece->literal_size = strcspn(compiler->at, "%");
		compiler->at += piece->literal_size;
		if (!*compiler->at)
			break;
		if (*++compiler->at == '%') {
			piece->literal_size++;
			compiler->at++;
		} else {
			take_conversion(compiler, piece);
		}
	}
	return compiler->failed ? NULL : first;
}

const struct print_format *print_format_compile(const char *text, const struct field *fields,
						uint32_t field_count,
						const struct print_kernel *kernel,
						struct arena *arena)
{
	struct print_format *format = arena_alloc(arena, sizeof(*format));

	if (!format)
		return NULL;
	*format = (struct print_format){ fields, field_count, kernel, NULL };
	/* The kernel's own format for a trace_printk() shows its format, not its text. */
	if (field_count && fields[field_count - 1].place == FIELD_MESSAGE)
		text = "\"%ps: %s\", REC->ip, REC->buf";

	const struct print_node *list = text ? print_parse(format, text, arena) : NULL;

	if (list && list->op == OP_TEXT)
		format->pieces = make_pieces(
			&(struct compiler){ format, arena, list->text, list->next, false });
	return format;
}

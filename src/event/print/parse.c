/*
 * Parses the C expressions of a print format into trees, by recursive descent. Every function gives
 * NULL for text that makes no sense. A name or a call that only the kernel knows is no such text:
 * it becomes OP_UNKNOWN, and matters only to the events whose printing reaches it.
 */
#include <ctype.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "event/print/tree.h"

/* This bounds the recursion, both here and when a tree is evaluated. */
#define DEEPEST 200

#define INT_TYPE ((struct integer_type){ 4, true })

struct parser {
	const struct print_format *format;
	struct arena *arena;
	const char *at;
	unsigned depth;
};

/* NOLINTBEGIN(misc-no-recursion) */
static struct print_node *parse_choice(struct parser *parser);

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\n");
	return *parser->at;
}

static bool take(struct parser *parser, const char *token)
{
	if (!peek(parser) || strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

/* A word that is too long is cut, and then matches nothing. */
#define WORD_ROOM 128

static bool take_word(struct parser *parser, char word[WORD_ROOM])
{
	size_t size = 0;

	if (!isalpha((unsigned char)peek(parser)) && *parser->at != '_')
		return false;
	for (; isalnum((unsigned char)*parser->at) || *parser->at == '_'; parser->at++)
		if (size < WORD_ROOM - 1)
			word[size++] = *parser->at;
	word[size] = '\0';
	return true;
}

/* @first is a list of operands, or NULL. What is constant becomes a number. */
static struct print_node *make(struct parser *parser, enum print_op op, struct integer_type type,
			       struct print_node *first)
{
	struct print_node *node = arena_alloc(parser->arena, sizeof(*node));
	bool is_constant = op == OP_CAST || op >= OP_OR;

	*node = (struct print_node){ .op = op, .type = type, .first = first };
	for (; first; first = first->next) {
		node->height = MAX(node->height, first->height + 1);
		is_constant &= first->op == OP_NUMBER;
	}
	if (is_constant && print_evaluate(parser->format, NULL, node, &node->value))
		*node = (struct print_node){ .op = OP_NUMBER, .type = type, .value = node->value };
	return node->height < DEEPEST ? node : NULL;
}

static struct print_node *make_number(struct parser *parser, int64_t value,
				      struct integer_type type)
{
	struct print_node *node = make(parser, OP_NUMBER, type, NULL);

	node->value = value;
	return node;
}

/* Applies C's usual arithmetic conversions. */
static struct integer_type common_type(struct integer_type a, struct integer_type b)
{
	a = a.size < 4 ? INT_TYPE : a;
	b = b.size < 4 ? INT_TYPE : b;
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return (struct integer_type){ a.size, a.is_signed && b.is_signed };
}

static struct print_node *combine(struct parser *parser, enum print_op op, struct print_node *left,
				  struct print_node *right)
{
	if (!left || !right)
		return NULL;
	left->next = right;

	bool is_shift = op == OP_LEFT || op == OP_RIGHT;
	struct print_node *node =
		make(parser, op, common_type(left->type, is_shift ? INT_TYPE : right->type), left);

	return node && op >= OP_EQUAL && op <= OP_AT_LEAST ? make(parser, OP_CAST, INT_TYPE, node)
							   : node;
}

static struct print_node *parse_number(struct parser *parser)
{
	char *end;
	uint64_t value = strtoull(parser->at, &end, 0);
	struct integer_type type = { 4, value <= INT32_MAX || *parser->at != '0' };
	unsigned longs = 0;

	for (; *end && strchr("uUlL", *end); end++) {
		type.is_signed &= tolower(*end) != 'u';
		longs += tolower(*end) == 'l';
	}
	if (longs > 1 || value > (type.is_signed ? INT32_MAX : UINT32_MAX))
		type.size = 8;
	else if (longs)
		type.size = parser->format->kernel->long_size;
	parser->at = end;
	return make_number(parser, (int64_t)value, type);
}

/* Gives the character that a backslash and @letter stand for. */
static char unescaped(char letter)
{
	return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == '0' ? '\0' : letter);
}

/* Parses a character constant, or strings that stand side by side. */
static struct print_node *parse_quoted(struct parser *parser)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	char quote = *parser->at;

	for (; peek(parser) == quote; parser->at++) {
		for (parser->at++; *parser->at != quote; parser->at++) {
			char next = *parser->at;

			if (!next)
				return NULL;
			if (next == '\\' && parser->at[1])
				next = unescaped(*++parser->at);
			buffer_put(&text, &next, 1);
		}
	}
	if (quote == '\'')
		return make_number(parser, *buffer_text(&text), INT_TYPE);

	struct print_node *node = make(parser, OP_TEXT, INT_TYPE, NULL);

	node->text = arena_strdup(parser->arena, buffer_text(&text));
	return node;
}

static struct print_node *parse_field(struct parser *parser)
{
	const struct print_format *format = parser->format;
	char name[WORD_ROOM];

	if (!take_word(parser, name))
		return NULL;
	for (uint32_t i = 0; i < format->field_count; i++) {
		const struct field *field = &format->fields[i];
		uint32_t size = field->kind == FIELD_INTEGER ? field->size : field->element_size;

		if (strcmp(field->name, name) != 0)
			continue;

		struct integer_type type = { (uint8_t)MAX(MIN(size, 8), 1), field->is_signed };
		struct print_node *node = make(parser, OP_FIELD, type, NULL);

		node->value = i;
		return node;
	}
	return make(parser, OP_UNKNOWN, INT_TYPE, NULL);
}

/* Parses expressions between commas, and takes @close. An empty list is one unknown node. */
static struct print_node *parse_list(struct parser *parser, const char *close)
{
	struct print_node *first = NULL, **end = &first;

	do {
		*end = peek(parser) == *close ? make(parser, OP_UNKNOWN, INT_TYPE, NULL)
					      : parse_choice(parser);
		if (!*end)
			return NULL;
		end = &(*end)->next;
	} while (take(parser, ","));
	return (*close ? take(parser, close) : !peek(parser)) ? first : NULL;
}

static void apply_type_word(const struct parser *parser, const char *word,
			    struct integer_type *type, unsigned *longs)
{
	uint8_t long_size = parser->format->kernel->long_size;
	const char *bare = word + strspn(word, "_");
	long bits = strtol(bare + strcspn(bare, "0123456789"), NULL, 10);

	if (!strcmp(word, "unsigned"))
		*type = (struct integer_type){ type->size ? type->size : 4, false };
	else if (!strcmp(word, "long"))
		type->size = ++*longs > 1 ? 8 : long_size;
	else if (!strcmp(word, "short") || !strcmp(word, "char"))
		type->size = *word == 's' ? 2 : 1;
	else if (!strcmp(word, "int") && !type->size)
		type->size = 4;
	else if (strchr("usi", *bare) && (bits == 8 || bits == 16 || bits == 32 || bits == 64))
		*type = (struct integer_type){ (uint8_t)(bits / 8), *bare != 'u' };
}

/* Takes a type and its closing parenthesis, or nothing. A type that is not known gets size 0. */
static bool take_type(struct parser *parser, struct integer_type *type)
{
	const char *start = parser->at;
	unsigned words = 0, longs = 0;
	char word[WORD_ROOM];

	*type = (struct integer_type){ 0, true };
	for (; take_word(parser, word) && !isupper((unsigned char)*word); words++)
		apply_type_word(parser, word, type, &longs);
	while (words && take(parser, "*"))
		*type = (struct integer_type){ parser->format->kernel->long_size, false };
	if (words && take(parser, ")"))
		return true;
	parser->at = start;
	return false;
}

/* Kernels leave these enums unresolved, but their values have never changed. */
static struct print_node *parse_constant(struct parser *parser, char *word)
{
	static const char *const timer_modes[] = { "_REL", "_PINNED", "_SOFT", "_HARD" };
	char *suffix = strrchr(word, '_');
	int64_t mode = 0, vector;

	if (suffix && !strcmp(suffix, "_SOFTIRQ")) {
		*suffix = '\0';
		if (number_of_name(class_find("softirq")->rules->number_names, word, &vector))
			return make_number(parser, vector, INT_TYPE);
	}
	if (strncmp(word, "HRTIMER_MODE_", strlen("HRTIMER_MODE_")) != 0)
		return make(parser, OP_UNKNOWN, INT_TYPE, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(timer_modes); i++)
		mode |= strstr(word, timer_modes[i]) ? 1 << i : 0;
	return make_number(parser, mode, INT_TYPE);
}

/* Parses a call, whose name and opening parenthesis have been taken. */
static struct print_node *parse_call(struct parser *parser, const char *name)
{
	static const struct {
		const char *name;
		enum print_op op;
	} helpers[] = {
		{ "__print_symbolic", OP_SYMBOLIC }, { "__print_symbolic_u64", OP_SYMBOLIC },
		{ "__print_flags", OP_FLAGS },	     { "__print_flags_u64", OP_FLAGS },
		{ "__print_hex", OP_HEX },	     { "__print_hex_str", OP_HEX_STRING },
		{ "__print_array", OP_ARRAY },	     { "__builtin_expect", OP_CAST },
	};
	struct integer_type type;
	struct print_node *node;

	if (!strcmp(name, "sizeof") && take_type(parser, &type))
		return type.size ? make_number(parser, type.size, INT_TYPE) : NULL;
	if (!strncmp(name, "__get_", strlen("__get_"))) {
		if (!(node = parse_field(parser)) || !take(parser, ")"))
			return NULL;
		if (strstr(name, "_len") || strstr(name, "mask"))
			return make(parser, strstr(name, "_len") ? OP_LENGTH : OP_MASK, INT_TYPE,
				    node);
		return node;
	}
	if (!(node = parse_list(parser, ")")))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++)
		if (!strcmp(name, helpers[i].name))
			return make(parser, helpers[i].op, node->type, node);
	return make(parser, OP_UNKNOWN, INT_TYPE, NULL);
}

static struct print_node *parse_primary(struct parser *parser)
{
	char word[WORD_ROOM], next = peek(parser);
	struct print_node *node;

	if (isdigit((unsigned char)next))
		return parse_number(parser);
	if (next == '"' || next == '\'')
		return parse_quoted(parser);
	if (take(parser, "{"))
		return (node = parse_list(parser, "}")) ? make(parser, OP_PAIR, INT_TYPE, node)
							: NULL;
	if (take(parser, "REC->") || take(parser, "(REC)->"))
		return parse_field(parser);
	if (take(parser, "("))
		return (node = parse_choice(parser)) && take(parser, ")") ? node : NULL;
	if (!take_word(parser, word))
		return NULL;
	return take(parser, "(") ? parse_call(parser, word) : parse_constant(parser, word);
}

static struct print_node *parse_operand(struct parser *parser);

static struct print_node *parse_prefixed(struct parser *parser)
{
	const char *start = parser->at;
	struct integer_type type;
	struct print_node *node;

	if (take(parser, "-"))
		return combine(parser, OP_SUBTRACT, make_number(parser, 0, INT_TYPE),
			       parse_operand(parser));
	if (take(parser, "~"))
		return combine(parser, OP_BIT_XOR, make_number(parser, -1, INT_TYPE),
			       parse_operand(parser));
	if (take(parser, "!"))
		return combine(parser, OP_EQUAL, make_number(parser, 0, INT_TYPE),
			       parse_operand(parser));
	if (take(parser, "(") && take_type(parser, &type)) {
		node = parse_operand(parser);
		return node && type.size ? make(parser, OP_CAST, type, node) : node;
	}
	parser->at = start;
	node = parse_primary(parser);
	if (!node || !take(parser, "["))
		return node;
	return (node->next = parse_choice(parser)) && take(parser, "]")
		       ? make(parser, OP_INDEX, node->type, node)
		       : NULL;
}

static struct print_node *parse_operand(struct parser *parser)
{
	struct print_node *node = ++parser->depth < DEEPEST ? parse_prefixed(parser) : NULL;

	parser->depth--;
	return node;
}

/* Takes the operators that bind at least as tightly as @least. */
static struct print_node *parse_operators(struct parser *parser, unsigned least)
{
	/* Longer tokens come first, so that || is not taken for |. */
	static const struct {
		char token[3];
		unsigned binding;
		enum print_op op;
	} operators[] = {
		{ "||", 1, OP_OR },	  { "&&", 2, OP_AND },	   { "==", 6, OP_EQUAL },
		{ "!=", 6, OP_UNEQUAL },  { "<=", 7, OP_AT_MOST }, { ">=", 7, OP_AT_LEAST },
		{ "<<", 8, OP_LEFT },	  { ">>", 8, OP_RIGHT },   { "|", 3, OP_BIT_OR },
		{ "^", 4, OP_BIT_XOR },	  { "&", 5, OP_BIT_AND },  { "<", 7, OP_LESS },
		{ ">", 7, OP_GREATER },	  { "+", 9, OP_ADD },	   { "-", 9, OP_SUBTRACT },
		{ "*", 10, OP_MULTIPLY }, { "/", 10, OP_DIVIDE },  { "%", 10, OP_REMAINDER },
	};
	struct print_node *node = parse_operand(parser);

	while (node) {
		const char *start = parser->at;
		size_t i = 0;

		while (i < ARRAY_SIZE(operators) && !take(parser, operators[i].token))
			i++;
		if (i == ARRAY_SIZE(operators) || operators[i].binding < least) {
			parser->at = start;
			break;
		}
		node = combine(parser, operators[i].op, node,
			       parse_operators(parser, operators[i].binding + 1));
	}
	return node;
}

static struct print_node *parse_choice(struct parser *parser)
{
	struct print_node *node = parse_operators(parser, 0), *yes = NULL, *no = NULL;

	if (!node || !take(parser, "?"))
		return node;
	if (++parser->depth < DEEPEST && (yes = parse_choice(parser)) && take(parser, ":"))
		no = parse_choice(parser);
	parser->depth--;
	if (!no)
		return NULL;
	node->next = yes;
	yes->next = no;
	return make(parser, OP_CHOICE, common_type(yes->type, no->type), node);
}
/* NOLINTEND(misc-no-recursion) */

const struct print_format *print_format_compile(const char *text, const struct field *fields,
						uint32_t field_count,
						const struct print_kernel *kernel,
						struct arena *arena)
{
	struct print_format *format = arena_alloc(arena, sizeof(*format));

	*format = (struct print_format){ fields, field_count, kernel, NULL };
	/* The kernel's own format for a trace_printk() shows its format, not its text. */
	if (field_count && fields[field_count - 1].place == FIELD_MESSAGE)
		text = "\"%ps: %s\", REC->ip, REC->buf";

	const struct print_node *list =
		text ? parse_list(&(struct parser){ format, arena, text, 0 }, "") : NULL;

	if (list && list->op == OP_TEXT && *list->text)
		format->list = list;
	return format;
}

size_t print_format_value_names(const struct event_type *type, struct value_name *names,
				size_t room)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const struct print_format format = { .kernel = &(struct print_kernel){ .long_size = 8 } };
	const char *at = type->print_format ? strstr(type->print_format, "__print_") : NULL;
	const struct print_node *call =
		at ? parse_operand(&(struct parser){ &format, &arena, at, 0 }) : NULL;
	size_t count = 0;

	for (const struct print_node *pair = call ? call->first : NULL; pair && count < room;
	     pair = pair->next) {
		const char *name = pair_name(pair);

		if (name && pair->first->value >= 0 && strlen(name) < sizeof(names->name)) {
			names[count].value = (uint64_t)pair->first->value;
			memcpy(names[count++].name, name, strlen(name) + 1);
		}
	}
	return count;
}

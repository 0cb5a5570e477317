#include "symbols/symtab.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* With no size, a symbol reaches to the next one, but not across a hole in the address space. */
#define FARTHEST_REACH (256U << 10)
#define REACH_OF_LAST 4096U

/* strtoull() takes longer than all the rest of loading a table. */
static char *parse_hex(char *text, uint64_t *value)
{
	for (*value = 0;; text++) {
		unsigned digit = (unsigned)*text - '0', letter = ((unsigned)*text | 0x20) - 'a';

		if ((digit > 9) & (letter > 5))
			return text;
		*value = *value << 4 | (digit > 9 ? letter + 10 : digit);
	}
}

/* A line is "ADDRESS TYPE NAME", and perhaps a tab and "[MODULE]". */
static bool parse_line(char *line, char *end, struct symbol *symbol)
{
	char *at = parse_hex(line, &symbol->address);

	if (end - at < 4 || at[0] != ' ' || at[2] != ' ' || !symbol->address)
		return false;
	if (end[-1] == '\r')
		*--end = '\0';
	symbol->type = at[1];
	symbol->name = at + 3;
	if (end[-1] == ']' && (at = strchr(at + 3, '['))) {
		symbol->module = at + 1;
		end[-1] = '\0';
		do
			*at-- = '\0';
		while (at > symbol->name && (*at == '\t' || *at == ' '));
	}
	/* Absolute symbols are per-CPU offsets, and Arm's $a and $x mark kinds of code. */
	return symbol->type != 'a' && symbol->type != 'A' && symbol->name[0] != '$';
}

void symtab_parse_kallsyms(struct symtab *table)
{
	if (table->is_parsed)
		return;
	table->is_parsed = true;
	buffer_put_text(&table->text, "\n");

	char *line = (char *)table->text.data, *text_end = line + table->text.size;

	for (char *end; (end = memchr(line, '\n', (size_t)(text_end - line))); line = end + 1) {
		struct symbol symbol = { 0 };

		*end = '\0';
		if (parse_line(line, end, &symbol))
			*array_push(&table->symbols) = symbol;
	}
}

void symbol_put_line(struct buffer *text, const struct symbol *symbol, int digits)
{
	buffer_printf(text, "%0*" PRIx64 " %c %s", digits, symbol->address, symbol->type,
		      symbol->name);
	if (symbol->module)
		buffer_printf(text, "\t[%s]", symbol->module);
	buffer_put_text(text, "\n");
}

/* Among names for one address, the lowest rank is the one that people know. */
static size_t alias_rank(const struct symbol *symbol)
{
	bool weak = tolower((unsigned char)symbol->type) == 'w';

	return (size_t)weak * 1000 + strspn(symbol->name, "_") * 2 +
	       !isupper((unsigned char)symbol->type);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

void symtab_sort(struct symtab *table)
{
	struct symbol *symbols = table->symbols.items;
	size_t count = table->symbols.count, sorted = 1;

	while (sorted < count && symbols[sorted - 1].address <= symbols[sorted].address)
		sorted++;
	if (sorted >= count)
		return;

	/* The kernel's own symbols come sorted. Only the modules after them need the work. */
	uint64_t lowest = UINT64_MAX;

	for (size_t i = sorted; i < count; i++)
		lowest = MIN(lowest, symbols[i].address);
	while (sorted && symbols[sorted - 1].address > lowest)
		sorted--;
	qsort(symbols + sorted, count - sorted, sizeof(*symbols), compare_addresses);
}

const struct symbol *symtab_best_alias(const struct symtab *table, size_t last, uint64_t *reach)
{
	const struct symbol *symbols = table->symbols.items, *best = &symbols[last];

	for (size_t i = last; i-- > 0 && symbols[i].address == best->address;) {
		size_t rank = alias_rank(&symbols[i]), best_rank = alias_rank(best);

		if (rank < best_rank ||
		    (rank == best_rank && strcmp(symbols[i].name, best->name) < 0))
			best = &symbols[i];
	}

	bool is_last = last + 1 == table->symbols.count ||
		       symbols[last + 1].address - best->address > FARTHEST_REACH;

	*reach = best->size ? best->size
		 : is_last  ? REACH_OF_LAST
			    : symbols[last + 1].address - best->address;
	return best;
}

const struct symbol *symtab_find(const struct symtab *table, uint64_t address)
{
	size_t after = 0, high = table->symbols.count;
	uint64_t reach;

	while (after < high) {
		size_t middle = after + (high - after) / 2;

		if (table->symbols.items[middle].address <= address)
			after = middle + 1;
		else
			high = middle;
	}
	if (!after)
		return NULL;

	const struct symbol *best = symtab_best_alias(table, after - 1, &reach);

	return address - best->address < reach ? best : NULL;
}

const struct symbol *symtab_find_name(const struct symtab *table, const char *name)
{
	for (size_t i = 0; i < table->symbols.count; i++)
		if (!table->symbols.items[i].module && !strcmp(table->symbols.items[i].name, name))
			return &table->symbols.items[i];
	return NULL;
}

void symtab_free(struct symtab *table)
{
	free(table->symbols.items);
	buffer_free(&table->text);
	arena_free(&table->arena);
	*table = (struct symtab){ 0 };
}

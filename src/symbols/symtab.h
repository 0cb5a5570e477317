/* A table from addresses to names. Zeroed, it is empty. Add symbols, sort once, then look up. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "base/containers/buffer.h"

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* or NULL */
	uint32_t size;	    /* 0 if unknown */
	char type;	    /* as nm prints it */
};

struct symtab {
	ARRAY(struct symbol) symbols;
	struct buffer text; /* names point into this, or into `arena` */
	struct arena arena;
	bool is_parsed; /* the lines of `text` are in `symbols` */
};

/* Adds the lines of table->text, which are as in /proc/kallsyms or System.map, once. */
void symtab_parse_kallsyms(struct symtab *table);
/* Appends a line of /proc/kallsyms, with the address padded to @digits. */
void symbol_put_line(struct buffer *text, const struct symbol *symbol, int digits);
void symtab_sort(struct symtab *table);
/* Gives the symbol that holds @address, or NULL. */
const struct symbol *symtab_find(const struct symtab *table, uint64_t address);
/* Gives the best-known name, and its extent, among the aliases that end at index @last. */
const struct symbol *symtab_best_alias(const struct symtab *table, size_t last, uint64_t *reach);
/* Finds a symbol of the kernel itself. This is slow, since it looks at every one. */
const struct symbol *symtab_find_name(const struct symtab *table, const char *name);
void symtab_free(struct symtab *table);

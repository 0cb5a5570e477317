/* The running kernel's symbols and modules. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

struct loaded_module {
	const char *name;
	uint64_t start, size;
};

/* Zeroed, it is empty. */
struct module_list {
	ARRAY(struct loaded_module) modules;
	struct arena arena;
};

/* Reads the functions in /proc/kallsyms into the empty @text. If they are hidden, says so. */
int symbols_read(struct buffer *text, struct error *err);
/* Gives the symbol's address, or 0 if there is no such symbol. */
uint64_t symbols_find(const struct buffer *text, const char *name);

/* Adds the modules that are not yet in @list, and gives their number; or -1. */
int modules_update(struct module_list *list, struct error *err);
void modules_free(struct module_list *list);

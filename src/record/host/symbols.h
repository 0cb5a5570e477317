/* The running kernel's symbols and modules. */
#pragma once

#include "base/containers/array.h"
#include "base/containers/buffer.h"

struct loaded_module {
	char name[64]; /* in brackets, as perf names a module's map */
	uint64_t start, size;
};

typedef ARRAY(struct loaded_module) module_list;

/* Reads the functions in /proc/kallsyms into the empty @text. If they are hidden, says so. */
void symbols_read(struct buffer *text, bool with_data);

/* Adds the modules that are not yet in @list, and gives their number. */
size_t modules_update(module_list *list);

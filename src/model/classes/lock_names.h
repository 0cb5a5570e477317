/*
 * A lock is named by its type, and then by its symbol, as in "rwlock:W tasklist_lock". Most locks
 * are allocated and have no symbol. Those go by the function that asked for them, as in
 * "rwsem:W in vm_mmap_pgoff", or with no call chain by their type alone. An address is never part
 * of a name, so a million locks make no more sources than a few.
 */
#pragma once

#include "model/model.h"

/* Replaces @name with that of the lock at @address. @flags is NO_VALUE for a lone end. */
void lock_name(const struct model *model, int64_t flags, int64_t address, const struct event *event,
	       struct buffer *name);
/* Gives the symbol that holds @address, or NULL. The name lasts until the next call. */
const char *kernel_symbol_at(const struct model *model, uint64_t address, bool is_data);
bool lock_is_spinlock(int64_t flags);

/* The architectures whose syscalls have names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct architecture {
	const char *name;
	const char *machines; /* globs of what uname and people call it, between commas */
	bool is_64_bit;
	/* These are name tables. The second is for 32-bit tasks on a 64-bit kernel, or is NULL. */
	const char *syscalls, *compat_syscalls;
};

extern const struct architecture architectures[];
extern const size_t architecture_count;

/* Gives the architecture that goes by @machine, whatever its case, or NULL. */
const struct architecture *architecture_find(const char *machine);

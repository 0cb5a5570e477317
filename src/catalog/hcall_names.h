/* The names of hypervisor calls and of their results. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A table of these ends with a NULL name. */
struct named_number {
	int64_t number;
	const char *name;
};

extern const struct named_number papr_hcalls[], papr_results[], kvm_hypercalls[];

/* NULL if it has none. */
const char *name_of_number(const struct named_number *table, int64_t number);
bool number_of_name(const struct named_number *table, const char *name, int64_t *number);

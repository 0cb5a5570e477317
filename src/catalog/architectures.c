#include "catalog/architectures.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "catalog/name_table.h"

/* The first match counts. armv8l is what arm64 calls itself to a 32-bit program. */
const struct architecture architectures[] = {
	{ "x86-64", "x86[-_]64,amd64", true, x86_64_syscall_names, i386_syscall_names },
	{ "i386", "i[3-6]86", false, i386_syscall_names, NULL },
	{ "arm64", "arm64,aarch64*,armv8*", true, arm64_syscall_names, arm_syscall_names },
	{ "arm", "arm,arm32,armv*,armel,armhf", false, arm_syscall_names, NULL },
	{ "ppc64", "ppc64*,powerpc64*", true, ppc64_syscall_names, ppc_syscall_names },
	{ "ppc", "ppc", false, ppc_syscall_names, NULL },
	{ "s390x", "s390x", true, s390x_syscall_names, NULL },
	{ "riscv64", "riscv64", true, riscv64_syscall_names, riscv32_syscall_names },
	{ "riscv32", "riscv32", false, riscv32_syscall_names, NULL },
};

const size_t architecture_count = ARRAY_SIZE(architectures);

const struct architecture *architecture_find(const char *machine)
{
	char copy[64];

	for (size_t i = 0; i < architecture_count; i++) {
		snprintf(copy, sizeof(copy), "%s", architectures[i].machines);
		for (char *globs = copy; globs;)
			if (!fnmatch(strsep(&globs, ","), machine, FNM_CASEFOLD))
				return &architectures[i];
	}
	return NULL;
}

#include "symbols/kernel_symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/limits.h"
#include "symbols/elf_file.h"

/* Moves the symbols to where the traced boot had them. Modules land elsewhere at each boot. */
static void relocate(struct symtab *table, const struct traced_kernel *kernel)
{
	const struct symbol *anchor = kernel->anchor && kernel->anchor_address
					      ? symtab_find_name(table, kernel->anchor)
					      : NULL;
	uint64_t shift = anchor ? kernel->anchor_address - anchor->address : 0;
	size_t kept = 0;

	if (!shift)
		return;
	for (size_t i = 0; i < table->symbols.count; i++) {
		if (table->symbols.items[i].module)
			continue;
		table->symbols.items[kept] = table->symbols.items[i];
		table->symbols.items[kept++].address += shift;
	}
	table->symbols.count = kept;
}

/* In the right table, a pointer to a function is the start of a symbol. */
static bool fits(const struct symtab *table, const struct traced_kernel *kernel)
{
	size_t starts = 0, middles = 0;

	for (size_t i = 0; i < kernel->function_count; i++) {
		const struct symbol *symbol = symtab_find(table, kernel->functions[i]);
		/* Thumb code has odd pointers, and POWER has a second entry point. */
		const uint64_t slack = 8;

		if (symbol && kernel->functions[i] - symbol->address <= slack)
			starts++;
		else if (symbol)
			middles++;
	}
	return middles * 4 <= starts && (starts || kernel->function_count < 4);
}

static void adopt(struct symtab *table, const struct traced_kernel *kernel, const char *path,
		  struct error *warning)
{
	relocate(table, kernel);
	symtab_sort(table);
	if (!table->symbols.count)
		error_format(warning, "%s has no symbol with an address; copy it as root", path);
	else if (!fits(table, kernel))
		error_format(warning,
			     "%s is not used: the trace's function pointers do not start at its "
			     "symbols, so it is from another kernel or another boot",
			     path);
	else
		return;
	symtab_free(table);
}

static int load_vmlinux(struct symtab *table, const struct traced_kernel *kernel, const char *path,
			struct error *warning, struct error *err)
{
	struct elf_facts facts = { 0 };
	int status = elf_read(path, table, &facts, err);

	free(facts.segments.items);
	if (status < 0)
		return -1;
	if (kernel->build_id.size && facts.build_id.size &&
	    !build_id_matches(&kernel->build_id, &facts.build_id)) {
		error_format(warning, "%s is not used: its build ID is not the traced kernel's",
			     path);
		symtab_free(table);
	} else {
		adopt(table, kernel, path, warning);
	}
	return 0;
}

static int search_symfs(struct symtab *table, const struct traced_kernel *kernel, const char *root,
			struct error *warning, struct error *err)
{
	/* The kernel's release goes between the two halves, if there is a second. */
	static const char *const places[][2] = {
		{ "usr/lib/debug/boot/vmlinux-", "" },
		{ "usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "lib/modules/", "/build/vmlinux" },
		{ "boot/vmlinux-", "" },
		{ "boot/vmlinux", NULL },
		{ "vmlinux", NULL },
	};
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(places) && !table->symbols.count; i++) {
		if (places[i][1] && (!kernel->release || strchr(kernel->release, '/')))
			continue;
		snprintf(path, sizeof(path), "%s/%s%s%s", root, places[i][0],
			 places[i][1] ? kernel->release : "", places[i][1] ? places[i][1] : "");
		if (!access(path, F_OK) && load_vmlinux(table, kernel, path, warning, err) < 0)
			return -1;
	}
	if (table->symbols.count)
		warning->message[0] = '\0';
	return 0;
}

static void try_this_machine(struct symtab *table, const struct traced_kernel *kernel)
{
	static const char path[] = "/proc/kallsyms";
	struct error ignored;

	if (!kernel->build_id.size || !kernel->anchor)
		return;

	struct build_id own = build_id_from_sysfs("/sys");

	symtab_free(table);
	if (!build_id_matches(&own, &kernel->build_id) ||
	    read_path(path, LIMIT_SECTION_SIZE, &table->text, &ignored) < 0)
		return;
	symtab_parse_kallsyms(table);
	adopt(table, kernel, path, &ignored);
}

int kernel_symbols_load(struct symtab *table, const struct traced_kernel *kernel,
			const struct symbol_options *options, struct error *warning,
			struct error *err)
{
	if (options->symfs && access(options->symfs, F_OK) < 0)
		return error_errno(err, "%s", options->symfs);
	if (options->kallsyms) {
		symtab_parse_kallsyms(table);
		adopt(table, kernel, options->kallsyms, warning);
		return 0;
	}
	if (options->vmlinux)
		return load_vmlinux(table, kernel, options->vmlinux, warning, err);
	symtab_parse_kallsyms(table);
	symtab_sort(table);
	if (!table->symbols.count && options->symfs &&
	    search_symfs(table, kernel, options->symfs, warning, err) < 0)
		return -1;
	if (!table->symbols.count)
		try_this_machine(table, kernel);
	return 0;
}

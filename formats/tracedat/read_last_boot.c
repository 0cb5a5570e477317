/*
 * A persistent ring buffer outlives a crash, and is extracted after the next boot. Its events hold
 * the old boot's addresses, while the file's symbols and strings are the new boot's. One option
 * says where the kernel and each module lay before, and a section has the new /proc/modules. From
 * those, this file moves the symbols and strings back.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/tracedat/read.h"
#include "symbols/symtab.h"

struct module_move {
	char name[64];
	uint64_t old_start, new_start; /* new_start is 0 if the module is not loaded now */
};

struct boot_moves {
	uint64_t old_text; /* where _text was, or 0 */
	uint64_t shift;	   /* what takes a new address of the kernel to the old one */
	bool has_shift;
	ARRAY(struct module_move) modules; /* sorted by name */
};

static int compare_names(const void *left, const void *right)
{
	return strcmp(left, right);
}

static struct module_move *find_module(const struct boot_moves *moves, const char *name)
{
	return moves->modules.count ? bsearch(name, moves->modules.items, moves->modules.count,
					      sizeof(struct module_move), compare_names)
				    : NULL;
}

/* Each line is "ADDRESS NAME". Before Linux 6.15 there was only a distance, for the kernel. */
static int read_old_places(struct boot_moves *moves, char *lines, struct error *err)
{
	static const char distance[] = "text delta:";

	for (char *line, *name; (line = strsep(&lines, "\n"));) {
		uint64_t address = strtoull(line, &name, 16);

		name += strspn(name, " \t");
		if (!strncmp(line, distance, strlen(distance))) {
			moves->shift = -(uint64_t)strtoll(line + strlen(distance), NULL, 10);
			moves->has_shift = true;
		} else if (!strcmp(name, "[kernel]")) {
			moves->old_text = address;
		} else if (address && isspace((unsigned char)name[-1])) {
			struct module_move *module = array_push(&moves->modules);

			if (!module)
				return error_no_memory(err);
			snprintf(module->name, sizeof(module->name), "%s", name);
			module->old_start = address;
		}
	}
	if (moves->modules.count)
		qsort(moves->modules.items, moves->modules.count, sizeof(struct module_move),
		      compare_names);
	return 0;
}

/* A line of /proc/modules starts with the name, and its sixth word is the address. */
static int read_new_places(struct tracedat_file *dat, struct boot_moves *moves, struct error *err)
{
	struct buffer text = { 0 };
	int status = tracedat_read_modules(dat, &text, err);

	buffer_put(&text, "", 1);
	if (status == 0)
		status = buffer_check(&text, err);
	for (char *line, *lines = (char *)text.data;
	     status == 0 && (line = strsep(&lines, "\n"));) {
		struct module_move *module = find_module(moves, strsep(&line, " "));

		for (int skipped = 0; skipped < 4; skipped++)
			strsep(&line, " ");
		if (module && line)
			module->new_start = strtoull(line, NULL, 16);
	}
	buffer_free(&text);
	return status;
}

/* Symbols whose old place is not known are left out, since they would name the wrong code. */
static void put_moved_symbols(const struct symtab *table, const struct boot_moves *moves,
			      struct buffer *text)
{
	for (size_t i = 0; i < table->symbols.count; i++) {
		struct symbol symbol = table->symbols.items[i];
		const struct module_move *module =
			symbol.module ? find_module(moves, symbol.module) : NULL;

		if (symbol.module && !(module && module->new_start))
			continue;
		symbol.address += module ? module->old_start - module->new_start : moves->shift;
		symbol_put_line(text, &symbol, 0);
	}
}

static int move_strings(struct map *strings, uint64_t shift, struct error *err)
{
	struct map old = *strings;
	bool has_memory = true;

	*strings = (struct map){ 0 };
	for (size_t i = 0; i < old.capacity && has_memory; i++)
		if (old.slots[i].value)
			has_memory = map_put(strings, old.slots[i].key + shift, old.slots[i].value);
	map_free(&old);
	return has_memory ? 0 : error_no_memory(err);
}

static int move_back(struct tracedat_file *dat, char *places, struct boot_moves *moves,
		     struct symtab *table, struct error *err)
{
	struct trace *trace = dat->trace;

	if (read_old_places(moves, places, err) < 0 ||
	    tracedat_read_kallsyms(dat, &table->text, err) < 0 ||
	    symtab_parse_kallsyms(table, err) < 0 ||
	    (read_new_places(dat, moves, err) < 0 && trace_damage(trace, err) < 0))
		return -1;

	const struct symbol *text = symtab_find_name(table, "_text");

	if (moves->old_text) {
		trace->info.kernel_anchor = "_text";
		trace->info.kernel_anchor_address = moves->old_text;
		moves->shift = text ? moves->old_text - text->address : 0;
		moves->has_shift = text;
	}
	if (moves->has_shift)
		put_moved_symbols(table, moves, &dat->moved_kallsyms);
	else if (table->symbols.count)
		trace_warn(trace,
			   "%s is from an earlier boot, and does not show how far the kernel has "
			   "moved since, so its symbols are not used",
			   trace->input->name);
	if (buffer_check(&dat->moved_kallsyms, err) < 0)
		return -1;
	return move_strings(&trace->kernel_strings, moves->shift, err);
}

int tracedat_apply_last_boot(struct tracedat_file *dat, struct error *err)
{
	char *places = dat->last_boot;
	const char *instance = strsep(&places, ":");
	size_t old_streams = 0;

	/* Before Linux 6.15, this is what a buffer of the current boot said. */
	if (!places || strstr(places, "text delta:\t0\n"))
		return 0;
	for (size_t i = 0; i < dat->streams.count; i++)
		old_streams += !strcmp(dat->streams.items[i].instance->name, instance);
	dat->has_moved_kallsyms = old_streams;
	if (!old_streams)
		return 0;
	if (old_streams < dat->streams.count) {
		trace_warn(dat->trace,
			   "%s has events of two boots, so no symbols fit them all; extract the "
			   "instance \"%s\" by itself",
			   dat->trace->input->name, instance);
		return 0;
	}

	struct boot_moves moves = { 0 };
	struct symtab table = { 0 };
	int status = move_back(dat, places, &moves, &table, err);

	symtab_free(&table);
	free(moves.modules.items);
	if (status == 0)
		return 0;
	error_format_prefix(err, "kernel symbols");
	return trace_damage(dat->trace, err);
}

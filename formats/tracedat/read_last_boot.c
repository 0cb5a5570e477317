/*
 * A persistent ring buffer outlives a crash, and is extracted after the next boot. Its events hold
 * the old boot's addresses, while the file's symbols and strings are the new boot's. One option
 * says where the kernel and each module lay before, and a section has the new /proc/modules. From
 * those, this file moves the symbols and strings back.
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/containers/intern.h"
#include "formats/tracedat/read.h"
#include "symbols/symtab.h"

struct module_move {
	uint64_t old_start, new_start; /* new_start is 0 if the module is not loaded now */
};

struct boot_moves {
	uint64_t old_text; /* where _text was, or 0 */
	uint64_t shift;	   /* what takes a new address of the kernel to the old one */
	bool has_shift;
	struct intern_set modules; /* each name's data is a struct module_move */
};

static struct module_move *find_module(const struct boot_moves *moves, const char *name)
{
	const struct interned *entry = intern_find(&moves->modules, name, strlen(name));

	return entry ? entry->data : NULL;
}

/* Each line is "ADDRESS NAME". Before Linux 6.15 there was only a distance, for the kernel. */
static void read_old_places(struct boot_moves *moves, char *lines)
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
			struct interned *entry = intern(&moves->modules, name, strlen(name));
			struct module_move *module =
				arena_alloc(&moves->modules.arena, sizeof(*module));

			module->old_start = address;
			entry->data = module;
		}
	}
}

/* A line of /proc/modules starts with the name, and its sixth word is the address. */
static int read_new_places(struct tracedat_file *dat, struct boot_moves *moves, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (tracedat_read_modules(dat, &text, err) < 0)
		return -1;
	for (char *line, *lines = (char *)buffer_text(&text); (line = strsep(&lines, "\n"));) {
		struct module_move *module = find_module(moves, strsep(&line, " "));

		for (int skipped = 0; skipped < 4; skipped++)
			strsep(&line, " ");
		if (module && line)
			module->new_start = strtoull(line, NULL, 16);
	}
	return 0;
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

static void move_strings(struct map *strings, uint64_t shift)
{
	SCOPED(map_free) struct map old = *strings;

	*strings = (struct map){ 0 };
	FOR_EACH_ENTRY(entry, &old)
		map_put(strings, entry->key + shift, entry->value);
}

static int move_back(struct tracedat_file *dat, struct boot_moves *moves, struct error *err)
{
	SCOPED(symtab_free) struct symtab table = { 0 };
	struct trace *trace = dat->trace;

	if (tracedat_read_kallsyms(dat, &table.text, err) < 0 ||
	    (read_new_places(dat, moves, err) < 0 && trace_damage(trace, err) < 0))
		return -1;
	symtab_parse_kallsyms(&table);

	const struct symbol *text = symtab_find_name(&table, "_text");

	if (moves->old_text) {
		trace->info.kernel_anchor = "_text";
		trace->info.kernel_anchor_address = moves->old_text;
		moves->shift = text ? moves->old_text - text->address : 0;
		moves->has_shift = text;
	}
	if (moves->has_shift)
		put_moved_symbols(&table, moves, &dat->moved_kallsyms);
	else if (table.symbols.count)
		trace_warn(trace,
			   "%s is from an earlier boot, and does not show how far the kernel has "
			   "moved since, so its symbols are not used",
			   trace->input->name);
	move_strings(&trace->kernel_strings, moves->shift);
	return 0;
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
	read_old_places(&moves, places);

	int status = move_back(dat, &moves, err);

	intern_free(&moves.modules);
	if (status == 0)
		return 0;
	error_format_prefix(err, "kernel symbols");
	return trace_damage(dat->trace, err);
}

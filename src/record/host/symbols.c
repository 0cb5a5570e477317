#include "record/host/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/messages.h"
#include "record/host/privilege.h"
#include "record/host/system.h"

#define CONSEQUENCE "reports will show addresses in place of kernel functions"
#define LINE_SIZE 1024

/* On these machines a function pointer is the address of a descriptor, which is data. */
#if (defined(__powerpc64__) && _CALL_ELF != 2) || defined(__hppa__)
#define CODE_TYPES "tTwWdD"
#else
#define CODE_TYPES "tTwW"
#endif
#define DATA_TYPES "bBdD"

static bool has_addresses(const char *line)
{
	for (; line && *line; line = strchr(line, '\n'), line += line != NULL)
		if (line[strspn(line, "0")] != ' ')
			return true;
	return false;
}

/*
 * Data and the padding before functions are half of the list, and only locks are data. The
 * symbol after the kernel's last function stays, to mark its end. Modules' are in no order.
 */
static bool is_wanted(const char *line, const char *types, bool *follows_code)
{
	const char *type = strchr(line, ' ');
	bool marks_end = *follows_code && !strchr(line, '\t');

	*follows_code = type && type[1] && strchr(types, type[1]);
	return *follows_code ? strncmp(type + 2, " __pfx_", strlen(" __pfx_")) != 0 : marks_end;
}

static int read_wanted(struct buffer *text, const char *types, struct error *err)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	bool follows_code = false;
	char line[LINE_SIZE], block[4 * LINE_SIZE];

	if (!file)
		return error_errno(err, "/proc/kallsyms");
	/* The kernel gives a page at a time, and stdio would ask for a quarter of that. */
	setvbuf(file, block, _IOFBF, sizeof(block));
	while (fgets(line, sizeof(line), file))
		if (is_wanted(line, types, &follows_code))
			buffer_put_text(text, line);

	int status = ferror(file) ? error_errno(err, "/proc/kallsyms") : 0;

	fclose(file);
	return status;
}

void symbols_read(struct buffer *text, bool with_data)
{
	struct error cause;

	if (read_wanted(text, with_data ? CODE_TYPES DATA_TYPES : CODE_TYPES, &cause) < 0) {
		text->size = 0;
		note("%s, so " CONSEQUENCE, cause.message);
	} else if (!has_addresses(buffer_text(text))) {
		int64_t restriction = read_number("/proc/sys/kernel/kptr_restrict", 0);

		text->size = 0;
		note("kernel symbols are hidden (kptr_restrict is %" PRId64 "), so " CONSEQUENCE
		     "; %s",
		     restriction, privilege_cure_for_symbols(restriction));
	}
}

static bool is_listed(const module_list *list, const struct loaded_module *module)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].start == module->start &&
		    !strcmp(list->items[i].name, module->name))
			return true;
	return false;
}

size_t modules_update(module_list *list)
{
	SCOPED(arena_free) struct arena scratch = { 0 };
	size_t before = list->count;

	/* A line is "NAME SIZE USERS DEPENDENTS STATE 0xADDRESS". */
	for (char *rest = read_text(&scratch, "/proc/modules"); rest;) {
		char *line = strsep(&rest, "\n");
		struct loaded_module module = { 0 };
		const char *address = strstr(line, " 0x");

		if (!address)
			continue;
		snprintf(module.name, sizeof(module.name), "[%s]", strsep(&line, " "));
		module.size = strtoull(line, NULL, 10);
		module.start = strtoull(address, NULL, 16);
		if (module.start && !is_listed(list, &module))
			*array_push(list) = module;
	}
	return list->count - before;
}

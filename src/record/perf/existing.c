#include "record/perf/existing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/containers/intern.h"
#include "formats/perf/write_record.h"
#include "record/perf/build_id.h"

static uint64_t address_of(const struct symtab *symbols, const char *name)
{
	const struct symbol *symbol = symtab_find_name(symbols, name);

	return symbol ? symbol->address : 0;
}

void existing_put_kernel(struct buffer *out, const struct symtab *symbols)
{
	perf_put_kernel_map(out, address_of(symbols, "_text"), address_of(symbols, "_stext"),
			    address_of(symbols, "_etext"));
}

void existing_put_modules(struct buffer *out, const module_list *list, size_t count)
{
	for (size_t i = list->count - count; i < list->count; i++) {
		const struct loaded_module *module = &list->items[i];

		perf_put_kernel_mmap(out, &(struct event_mmap){ .start = module->start,
								.length = module->size,
								.path = module->name });
	}
}

/* @identity is the device and inode, so that each file is read once. */
static void add_build_id(struct intern_set *binaries, const char *identity, int32_t pid,
			 struct event_mmap *map)
{
	struct interned *entry = intern(binaries, identity, strlen(identity));
	struct build_id *binary = entry->data;

	if (!binary) {
		binary = entry->data = arena_alloc(&binaries->arena, sizeof(*binary));
		*binary = build_id_of_file(
			arena_printf(&binaries->arena, "/proc/%" PRId32 "/root%s", pid, map->path));
	}
	if (binary->size) {
		map->build_id = binary->bytes;
		map->build_id_size = binary->size;
	}
}

static void put_user_maps(struct buffer *out, const struct perf_origin *origin,
			  struct intern_set *binaries)
{
	SCOPED(arena_free) struct arena scratch = { 0 };
	char *rest = read_text(&scratch, "/proc/%" PRId32 "/maps", origin->pid);

	/* "START-END PERMISSIONS OFFSET DEVICE INODE   PATH" */
	while (rest) {
		char *line = strsep(&rest, "\n"), *at;
		struct event_mmap map = { .start = strtoull(line, &at, 16) };

		if (*at != '-')
			continue;
		map.length = strtoull(at + 1, &at, 16) - map.start;
		if (strlen(at) < strlen(" rwxp ") || at[3] != 'x')
			continue;
		map.file_offset = strtoull(at + strlen(" rwxp "), &at, 16);

		char *identity = at + (*at == ' '), *inode = strchr(identity, ' ');
		char *path = inode ? strchr(inode + 1, ' ') : NULL;

		if (path) {
			*path++ = '\0';
			path += strspn(path, " ");
		}
		map.path = path && *path ? path : "//anon";
		if (path && *path == '/')
			add_build_id(binaries, identity, origin->pid, &map);
		perf_put_mmap(out, origin, &map);
	}
}

static bool is_recorded(const struct event_set *set, int32_t tgid)
{
	for (size_t i = 0; i < set->threads.count; i++)
		if (set->threads.items[i].tgid == tgid)
			return true;
	return !set->threads.count;
}

int existing_put_tasks(struct buffer *out, const struct event_set *set, struct error *err)
{
	SCOPED(intern_free) struct intern_set binaries = { 0 };
	SCOPED(scoped_free) task_list tasks = { 0 };
	int status = tasks_list_all(&tasks, err);

	for (size_t i = 0; i < tasks.count; i++) {
		const struct live_task *task = &tasks.items[i];
		struct perf_origin origin = { .pid = task->tgid, .tid = task->tid };

		perf_put_comm(out, &origin, task->comm, false);
		if (set->has_addresses && task->tid == task->tgid && is_recorded(set, task->tgid))
			put_user_maps(out, &origin, &binaries);
	}
	return status;
}

#include "analyze/commands/partitions.h"

#include <unistd.h>

#include "base/files/inputs.h"
#include "cli/messages.h"

const char *const export_suffixes[] = {
	[COMPRESSION_NONE] = ".csv",
	[COMPRESSION_ZLIB] = ".csv.gz",
	[COMPRESSION_ZSTD] = ".csv.zst",
};

/* Readers of partitions take a folder's name as it is, so it keeps to harmless characters. */
static const char *partition_name(struct arena *arena, const char *path, bool is_whole_path)
{
	char *name = arena_strdup(arena, path + strspn(path, "./"));

	for (size_t size = strlen(name); size && name[size - 1] == '/';)
		name[--size] = '\0';
	if (!is_whole_path && strrchr(name, '/'))
		name = strrchr(name, '/') + 1;
	for (char *at = name; *at; at++)
		if (!strchr(NAME_CHARACTERS ".-", *at))
			*at = '_';
	return name;
}

/* Fails if two inputs get the same name. */
static int name_partitions(struct word_list *names, struct invocation *call, bool by_whole_path,
			   struct error *err)
{
	const char *const *paths = call->operands.items;

	array_extend_to(names, call->operands.count);
	for (size_t i = 0; i < names->count; i++) {
		names->items[i] = partition_name(&call->arena, paths[i], by_whole_path);
		for (size_t before = 0; before < i; before++)
			if (!strcmp(names->items[before], names->items[i]))
				return error_usage(err, "'%s' and '%s' would both be trace=%s",
						   paths[before], paths[i], names->items[i]);
	}
	return 0;
}

int partitions_name(struct word_list *names, struct invocation *call, struct error *err)
{
	const char *name = parameter_text(call, "trace_name");
	size_t count = call->operands.count;

	if (count > 1 && (name || parameter_find(call, "input")))
		return error_usage(err, "with several traces, give neither --trace-name nor -i");
	if (name && (!*name || name[strspn(name, NAME_CHARACTERS ".-")]))
		return error_usage(err, "--trace-name takes letters, digits, _ . and -, not '%s'",
				   name);
	if (name)
		*array_push(names) = name;
	if (count < 2 || name_partitions(names, call, false, err) == 0)
		return 0;
	return name_partitions(names, call, true, err);
}

/*
 * Whether the exported `meta` in @csv is that of the trace in @db. The nanoseconds of the first and
 * last events tell recordings apart, and the host's name those of machines that boot alike.
 */
static int is_same_trace(sqlite3 *db, const char *csv, struct error *err)
{
	int differs = sql_exists(
		db, err,
		"SELECT 1 FROM meta WHERE key IN ('hostname', 'kernel', 'first_ns', 'last_ns') AND "
		"NOT instr(replace(%Q, '\"', ''), printf('%%s,%%s' || char(10), key, "
		"replace(value, '\"', '')))",
		csv);

	return differs < 0 ? -1 : !differs;
}

/* 1 if the partition @name is free or holds this very trace, 0 if it holds another, or -1. */
static int may_take(const struct session *session, const char *name, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(export_suffixes); i++) {
		const char *path = arena_printf(&session->call->arena, "%s/meta/trace=%s/data%s",
						parameter_text(session->call, "output"), name,
						export_suffixes[i]);
		SCOPED(buffer_free) struct buffer csv = { 0 };
		struct input meta;

		if (access(path, F_OK) < 0)
			continue;
		if (input_open(&meta, path, err) < 0)
			return -1;
		inputs_remove_path(path);

		int status = file_read_block(&meta.file, 0, meta.file.size, &csv, err) < 0
				     ? -1
				     : is_same_trace(session->db, buffer_text(&csv), err);

		input_close(&meta);
		return status;
	}
	return 1;
}

int partition_make_way(const struct session *session, const char *path, const char **name,
		       struct error *err)
{
	struct arena *arena = &session->call->arena;
	const char *wanted = *name;
	int status = may_take(session, wanted, err);

	if (status != 0)
		return MIN(status, 0);
	if (parameter_find(session->call, "trace_name")) {
		message(MESSAGE_WARNING, "trace=%s held another trace, which %s replaces", wanted,
			session->input.name);
		return 0;
	}

	const char *by_path = partition_name(arena, path, true);

	for (unsigned number = 1; status == 0; number++) {
		*name = number == 1 ? by_path : arena_printf(arena, "%s-%u", by_path, number);
		status = may_take(session, *name, err);
	}
	if (status > 0)
		message(MESSAGE_NOTE, "trace=%s holds another trace, so %s is trace=%s", wanted,
			path, *name);
	return MIN(status, 0);
}

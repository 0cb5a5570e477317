#include "analyze/commands/partitions.h"

#include <unistd.h>

#include "base/inputs.h"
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

	if (!name)
		return NULL;
	for (size_t size = strlen(name); size && name[size - 1] == '/';)
		name[--size] = '\0';
	if (!is_whole_path && strrchr(name, '/'))
		name = strrchr(name, '/') + 1;
	for (char *at = name; *at; at++)
		if (!strchr(NAME_CHARACTERS ".-", *at))
			*at = '_';
	return name;
}

/* 1 if all differ, 0 with @err set if two do not, or -1. */
static int name_partitions(const char **names, struct invocation *call, bool by_whole_path,
			   struct error *err)
{
	for (size_t i = 0; i < call->operands.count; i++) {
		names[i] = partition_name(&call->arena, call->operands.items[i], by_whole_path);
		if (!names[i])
			return error_no_memory(err);
		for (size_t before = 0; before < i; before++) {
			if (strcmp(names[before], names[i]) != 0)
				continue;
			error_format(err, "'%s' and '%s' would both be trace=%s",
				     call->operands.items[before], call->operands.items[i],
				     names[i]);
			return 0;
		}
	}
	return 1;
}

int partitions_name(partition_names *names, struct invocation *call, struct error *err)
{
	const char *name = parameter_text(call, "trace_name");
	size_t count = call->operands.count;

	if (count > 1 && (name || parameter_find(call, "input")))
		return usage_error(err, "with several traces, give neither --trace-name nor -i");
	if (name && (!*name || name[strspn(name, NAME_CHARACTERS ".-")]))
		return usage_error(err, "--trace-name takes letters, digits, _ . and -, not '%s'",
				   name);
	if (!name && count < 2)
		return 0;
	if (!array_extend_to(names, MAX(count, 1)))
		return error_no_memory(err);
	if (name) {
		names->items[0] = name;
		return 0;
	}

	int status = name_partitions(names->items, call, false, err);

	if (status == 0)
		status = name_partitions(names->items, call, true, err);
	return status > 0 ? 0 : status < 0 ? -1 : WRONG_USAGE;
}

/*
 * Whether the exported `meta` in @csv is that of the trace in @db. The nanoseconds of the first and
 * last events tell recordings apart, and the host's name those of machines that boot alike.
 */
static int is_same_trace(sqlite3 *db, const char *csv, struct error *err)
{
	sqlite3_stmt *differences = sql_prepare(
		db, err,
		"SELECT 1 FROM meta WHERE key IN ('hostname', 'kernel', 'first_ns', 'last_ns') AND "
		"NOT instr(replace(%Q, '\"', ''), printf('%%s,%%s' || char(10), key, "
		"replace(value, '\"', '')))",
		csv);
	int status = differences ? sql_step(differences, err) : -1;

	sqlite3_finalize(differences);
	return status < 0 ? -1 : !status;
}

/* 1 if the partition @name is free or holds this very trace, 0 if it holds another, or -1. */
static int may_take(const struct session *session, const char *name, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(export_suffixes); i++) {
		const char *path = arena_printf(&session->call->arena, "%s/meta/trace=%s/data%s",
						parameter_text(session->call, "output"), name,
						export_suffixes[i]);
		struct buffer csv = { 0 };
		struct input meta;

		if (!name || !path)
			return error_no_memory(err);
		if (access(path, F_OK) < 0)
			continue;
		if (input_open(&meta, path, err) < 0)
			return -1;
		inputs_remove_path(path);

		int status = file_read_block(&meta.file, 0, meta.file.size, &csv, err) < 0
				     ? -1
				     : is_same_trace(session->db, buffer_text(&csv), err);

		buffer_free(&csv);
		input_close(&meta);
		return status;
	}
	return 1;
}

int partition_make_way(const struct session *session, const char *path, const char **name,
		       struct error *err)
{
	struct arena *arena = &session->call->arena;
	const char *wanted = *name, *by_path = partition_name(arena, path, true);
	int status = may_take(session, wanted, err);

	if (status != 0)
		return MIN(status, 0);
	for (unsigned number = 1; status == 0; number++) {
		*name = number == 1 ? by_path : arena_printf(arena, "%s-%u", by_path, number);
		status = may_take(session, *name, err);
	}
	if (status > 0)
		message(MESSAGE_NOTE, "trace=%s holds another trace, so %s is trace=%s", wanted,
			path, *name);
	return MIN(status, 0);
}

#include "analyze/export/partitions.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/containers/intern.h"
#include "base/files/inputs.h"
#include "cli/messages.h"

/*
 * The nanoseconds of the first and last events tell recordings apart, and the host's name those of
 * machines that boot alike.
 */
#define IDENTITY_KEYS "('hostname', 'kernel', 'first_ns', 'last_ns')"
/* A file that was exported while it was still being written or copied has only its end changed. */
#define START_KEYS "('hostname', 'kernel', 'first_ns')"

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

/* The file that remembers the partition of @path, however its folder is spelt. */
static const char *source_record(const struct export_folder *folder, const char *path)
{
	SCOPED(scoped_free)
	char *parent = realpath(dirname(arena_strdup(folder->arena, path)), NULL);
	const char *whole = parent ? arena_printf(folder->arena, "%s/%s", parent,
						  basename(arena_strdup(folder->arena, path)))
				   : path;

	return folder_entry(folder, RECORDS_FOLDER "/source=%016" PRIx64,
			    hash_bytes((const uint8_t *)whole, strlen(whole)));
}

static struct interned *entry_of(struct intern_set *set, const char *text)
{
	return intern(set, text, strlen(text));
}

static bool is_partition_name(const char *name)
{
	return *name && !name[strspn(name, NAME_CHARACTERS ".-")];
}

/* Each entry of @taken points to the count of the names that were made from it. */
static const char *take_name(struct arena *arena, struct intern_set *taken, const char *wanted)
{
	struct interned *entry = entry_of(taken, wanted);
	size_t *count = entry->data;

	while (entry->data)
		entry = entry_of(taken, arena_printf(arena, "%s-%zu", wanted, ++*count + 1));
	entry->data = memset(arena_alloc(arena, sizeof(size_t)), 0, sizeof(size_t));
	return arena_strdup(arena, entry->bytes);
}

/* Sets the name of each path that the folder knows, and notes it in @taken. */
static int recall_names(const struct export_folder *folder, const struct word_list *paths,
			struct word_list *names, struct intern_set *taken, struct error *err)
{
	SCOPED(intern_free) struct intern_set sources = { 0 };
	SCOPED(buffer_free) struct buffer name = { 0 };

	for (size_t i = 0; i < paths->count; i++) {
		const char *record = source_record(folder, paths->items[i]);
		struct interned *source = entry_of(&sources, record);

		if (source->data)
			return error_usage(err, "'%s' and '%s' would both be trace=%s",
					   (char *)source->data, paths->items[i],
					   partition_name(folder->arena, paths->items[i], false));
		source->data = arena_strdup(folder->arena, paths->items[i]);
		if (read_own_file(record, &name, err) < 0)
			return -1;

		struct interned *entry = is_partition_name(buffer_text(&name))
						 ? entry_of(taken, buffer_text(&name))
						 : NULL;

		*array_push(names) = entry && !entry->data
					     ? take_name(folder->arena, taken, entry->bytes)
					     : NULL;
	}
	return 0;
}

int partitions_name(const struct export_folder *folder, const struct word_list *paths,
		    struct word_list *names, struct error *err)
{
	const char *chosen = parameter_text(folder->call, "trace_name");
	SCOPED(intern_free) struct intern_set file_names = { 0 };
	SCOPED(intern_free) struct intern_set taken = { 0 };

	if (chosen && paths->count > 1)
		return error_usage(err, "with several traces, --trace-name cannot be given");
	if (chosen && !is_partition_name(chosen))
		return error_usage(err, "--trace-name takes letters, digits, _ . and -, not '%s'",
				   chosen);
	if (chosen) {
		*array_push(names) = chosen;
		return 0;
	}
	if (recall_names(folder, paths, names, &taken, err) < 0)
		return -1;
	for (size_t i = 0; i < paths->count; i++)
		entry_of(&file_names, partition_name(folder->arena, paths->items[i], false));
	for (size_t i = 0; i < names->count; i++)
		if (!names->items[i])
			names->items[i] =
				take_name(folder->arena, &taken,
					  partition_name(folder->arena, paths->items[i],
							 file_names.count < paths->count));
	return 0;
}

static const char *claim_path(const struct export_folder *folder, const char *name)
{
	return folder_entry(folder, RECORDS_FOLDER "/claim=%s", name);
}

/* 1 if the partition @name is free or agrees with @db's trace on @keys, 0 if not, or -1. */
static int may_take(const struct export_folder *folder, sqlite3 *db, const char *name,
		    const char *keys, struct error *err)
{
	SCOPED(buffer_free) struct buffer csv = { 0 };
	const char *path = claim_path(folder, name);

	if (access(path, F_OK) < 0)
		path = folder_find_file(folder, folder_entry(folder, "meta/trace=%s/data", name));
	if (!path)
		return 1;
	if (input_read_whole(path, &csv, err) < 0)
		return -1;
	inputs_remove_path(path);

	int differs =
		sql_exists(db, err,
			   "SELECT 1 FROM meta WHERE key IN %s AND "
			   "NOT instr(replace(%Q, '\"', ''), printf('%%s,%%s' || char(10), key, "
			   "replace(value, '\"', '')))",
			   keys, buffer_text(&csv));

	return differs < 0 ? -1 : !differs;
}

static int make_way(const struct export_folder *folder, const struct session *session,
		    const char *path, const char **name, struct error *err)
{
	struct arena *arena = folder->arena;
	const char *wanted = *name;
	SCOPED(buffer_free) struct buffer earlier = { 0 };

	if (!parameter_find(session->call, "trace_name") &&
	    read_own_file(source_record(folder, path), &earlier, err) < 0)
		return -1;

	int status =
		may_take(folder, session->db, wanted,
			 strcmp(buffer_text(&earlier), wanted) ? IDENTITY_KEYS : START_KEYS, err);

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
		status = may_take(folder, session->db, *name, IDENTITY_KEYS, err);
	}
	if (status > 0)
		message(MESSAGE_NOTE, "trace=%s holds another trace, so %s is trace=%s", wanted,
			path, *name);
	return MIN(status, 0);
}

int partition_claim(const struct export_folder *folder, const struct session *session,
		    const char *path, const char **name, struct error *err)
{
	/* A claim has the form of an exported `meta`, with a first line even if no key is known. */
	SCOPED_STATEMENT *identity =
		sql_prepare(session->db, err,
			    "SELECT printf('key,value\n%%s', group_concat(printf('%%s,%%s\n', key, "
			    "value), '')) "
			    "FROM meta WHERE key IN " IDENTITY_KEYS);
	SCOPED(scoped_close) int lock = sql_step(identity, err) < 0 ? -1 : folder_lock(folder, err);

	if (lock < 0 || make_way(folder, session, path, name, err) < 0)
		return -1;
	if (!parameter_find(folder->call, "trace_name") &&
	    write_own_file(source_record(folder, path), *name, err) < 0)
		return -1;
	return write_own_file(claim_path(folder, *name), sql_text(identity, 0), err);
}

int partition_release(const struct export_folder *folder, const char *name, struct error *err)
{
	SCOPED(scoped_close) int lock = folder_lock(folder, err);

	return lock < 0 ? -1 : remove_file(claim_path(folder, name), err);
}

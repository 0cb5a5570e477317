/* The folder of an export: where its files lie, and how they are written and removed. */
#pragma once

#include "analyze/options/compression.h"
#include "analyze/options/invocation.h"
#include "report/filters.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
/* A partitioned folder has its lock and its records here. Engines skip hidden entries. */
#define RECORDS_FOLDER ".kwork"

struct export_folder {
	struct invocation *call;
	struct arena *arena;
	const char *path;
	struct compression_choice compression; /* of new files */
	bool is_partitioned;
};

/* The ending of a table's file, by enum compression. */
extern const char *const export_suffixes[3];

/* Gives the path of an entry of @folder. */
#define folder_entry(folder, format, ...)                                                          \
	arena_printf((folder)->arena, "%s/" format, (folder)->path, ##__VA_ARGS__)

int make_folder(const char *path, struct error *err);
/* Succeeds too if there is no such file. */
int remove_file(const char *path, struct error *err);
/* Replaces @text by a small file that export itself keeps, or empties it if there is none. */
int read_own_file(const char *path, struct buffer *text, struct error *err);
/* Writes it whole or not at all. */
int write_own_file(const char *path, const char *text, struct error *err);
/*
 * Makes a partitioned folder if need be, and waits until no other process holds its lock. It gives
 * a descriptor whose closing ends the lock, or -1.
 */
int folder_lock(const struct export_folder *folder, struct error *err);
/* Gives the path of a table's file with any suffix, or NULL. @stem is its path without one. */
const char *folder_find_file(const struct export_folder *folder, const char *stem);
/* Removes a table's files but for that of the compression @kept. -1 keeps none. */
int folder_remove_files(const struct export_folder *folder, const char *stem, int kept,
			struct error *err);
/* Lists the entries of @path that are not hidden, by name. What is no folder has none. */
void folder_list(const struct export_folder *folder, const char *path, struct word_list *names);

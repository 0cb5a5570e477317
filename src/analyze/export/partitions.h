/* The names of a fleet's partitions: each trace of an export lies in TABLE/trace=NAME/. */
#pragma once

#include "analyze/export/folder.h"
#include "analyze/io/session.h"

/* Gives each of @paths a name of its own, or else the one that it has in the folder already. */
int partitions_name(const struct export_folder *folder, const struct word_list *paths,
		    struct word_list *names, struct error *err);
/*
 * Keeps @name for @session's trace, which is from @path, until partition_release(). It changes
 * @name if the folder has another trace under it. A name that the user chose stays, with a warning.
 */
int partition_claim(const struct export_folder *folder, const struct session *session,
		    const char *path, const char **name, struct error *err);
/* Once the partition's `meta` is written, that tells whose it is. */
int partition_release(const struct export_folder *folder, const char *name, struct error *err);

/* The names of a fleet's partitions: each trace of an export lies in TABLE/trace=NAME/. */
#pragma once

#include "analyze/io/session.h"
#include "base/files/codec.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The ending of a table's file, by enum compression. */
extern const char *const export_suffixes[3];

/* Gives a name for each input, or none if one trace goes to a plain folder. */
int partitions_name(struct word_list *names, struct invocation *call, struct error *err);
/*
 * Changes @name if the folder has another trace under it than @session's, which is from @path.
 * A name that the user chose stays, with a warning.
 */
int partition_make_way(const struct session *session, const char *path, const char **name,
		       struct error *err);

/* The user's own files of SQL, and the folders in which they are sought. */
#pragma once

#include "base/containers/arena.h"
#include "report/filters.h"

/* Gives the path of the user's first regular file @name.sql, or NULL. */
const char *users_file_find(const char *name, struct arena *arena);
/*
 * Gives each name that users_file_find() finds and that starts with @prefix, which is empty or a
 * subfolder with its slash. They come folder by folder, sorted in each. The caller frees `items`.
 */
struct word_list users_file_names(const char *prefix, struct arena *arena);
/* Gives the text of any file of SQL, or NULL after an error. */
char *users_file_read(const char *path, struct arena *arena, struct error *err);

/*
 * No output may replace a file that this process reads or was told to read. Such files are known by
 * their inodes, so links and other spellings of a path count too. Only the main thread may call
 * these.
 */
#pragma once

#include "base/error.h"

/* Notes the file behind @fd, which may be -1, and gives @fd back. */
int inputs_add(int fd);
/* Notes the file at @path, if there is one. Accepts NULL. */
void inputs_add_path(const char *path);
/* Forgets a file that was read in order to be written anew. */
void inputs_remove_path(const char *path);
/* Fails if @path leads to one of the inputs. */
int inputs_check_output(const char *path, struct error *err);

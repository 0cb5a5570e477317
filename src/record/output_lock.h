/*
 * Locks that keep two recorders from one output. They are advisory locks of the kernel, so they
 * leave no file behind and end with the process, however it dies. Where the file system has no
 * locks, nothing counts as locked.
 */
#pragma once

#include <stdbool.h>

/*
 * Locks a name in its folder, and gives the descriptor that holds the lock, or -1. A lock on the
 * file would not be enough: a --ring has no file yet, and each save replaces the file.
 */
int output_lock_name(const char *path);
/* Locks an open journal. Unlike the lock on a name, other clients of an NFS server see this one. */
void output_lock_journal(int fd);
/* Whether another holds the name or its file. @own_lock is ours on any name in that folder. */
bool output_is_locked(const char *path, int own_lock);

/*
 * Allocation never fails as far as a caller can see. Sizes that come from a file are checked
 * against limits before they get here, so a failure means that the machine itself has run out. The
 * program then ends as it would if it were killed, which harms no output: see
 * base/files/staged_file.h.
 */
#pragma once

#include <stddef.h>

/* Each program sets a handler that says why and exits. It may run on any thread. */
void memory_set_handler(void (*handler)(void));
/* Calls that handler, or aborts if there is none. */
_Noreturn void memory_exhausted(void);

/* For what a library allocates, as in allocated(strdup(text)). Never gives NULL. */
__attribute__((returns_nonnull)) void *allocated(void *pointer);
/* Room for @count zeroed items. free() releases it. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/*
 * Calls @release with the variable's address when the variable goes out of scope, so that a
 * function can return early: `SCOPED(buffer_free) struct buffer text = { 0 };`
 */
#define SCOPED(release) __attribute__((cleanup(release)))
/* For SCOPED(): frees a pointer, or the items of an ARRAY. */
void scoped_free(void *variable);
/* For SCOPED(): closes a descriptor unless it is negative, and keeps errno. */
void scoped_close(int *fd);

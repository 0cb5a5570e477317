#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*on_exhaustion)(void) = abort;

void memory_set_handler(void (*handler)(void))
{
	on_exhaustion = handler;
}

void memory_exhausted(void)
{
	on_exhaustion();
	abort();
}

void *allocated(void *pointer)
{
	if (!pointer)
		memory_exhausted();
	return pointer;
}

void *allocate(size_t count, size_t size)
{
	/* calloc() may give NULL for no bytes. */
	return allocated(calloc(count ? count : 1, size));
}

void scoped_free(void *variable)
{
	void *pointer;

	memcpy(&pointer, variable, sizeof(pointer));
	free(pointer);
}

void scoped_close(int *fd)
{
	int cause = errno;

	if (*fd >= 0)
		close(*fd);
	errno = cause;
}

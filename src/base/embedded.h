/* Text files built into the analyzer, so that it needs nothing else on disk. */
#pragma once

#include <string.h>

struct embedded_file {
	const char *path; /* from the top of the source tree */
	const char *text;
};

/* Ends with a NULL path. */
extern const struct embedded_file embedded_files[];

/* NULL if there is no such file. */
static inline const char *embedded_text(const char *path)
{
	const struct embedded_file *file = embedded_files;

	while (file->path && strcmp(file->path, path) != 0)
		file++;
	return file->text;
}

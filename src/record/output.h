/*
 * The output file. While recording it is a journal, which a standard file replaces in one rename.
 * A pipe or a device gets the journal and nothing else. Messages name the file.
 */
#pragma once

#include "base/file.h"
#include "formats/journal/write.h"

struct output {
	const char *path;
	const char *name; /* for messages */
	bool is_stream;
	bool takes_stdout;
	bool keeps_journal;
	bool is_published; /* `path` is a standard file, and no longer the journal */
	struct journal_writer journal;
	uint64_t size; /* of the standard file */
};

/* Checks what it can without touching anything. */
int output_init(struct output *output, const char *path, struct error *err);
/* Moves an existing file to NAME.old and writes what the journal holds. Once is enough. */
int output_create(struct output *output, struct error *err);
int output_flush(struct output *output, bool to_disk, struct error *err);
/* Puts a standard file with all that was flushed in the journal's place. The journal goes on. */
int output_publish(struct output *output, struct error *err);
void output_close(struct output *output);

/* Makes a standard file of the journal at @from. @to may be the same file, or "-". */
int output_recover(const char *from, const char *to, struct error *warning, struct error *err);

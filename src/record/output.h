/*
 * The output of a recording. A file is a journal while the recording runs, and a standard file
 * then takes its place in one rename. So at every moment the name holds something readable.
 *
 *   call              trace.dat            trace.dat.old
 *   output_init()     an earlier file      -                 the name is now locked
 *   output_create()   the journal's head   the earlier file
 *   output_flush()    the journal so far   the earlier file  twice a second
 *   output_publish()  the standard file    the earlier file  the journal stays open, with no name
 *   output_close()    the standard file    the earlier file  the name is free again
 *
 * A --ring creates its output only at the first save, and publishes at each one. A summary has no
 * standard form, and a stream cannot be replaced, so both stay journals. Messages name the file.
 */
#pragma once

#include "base/files/file.h"
#include "base/files/output_path.h"
#include "formats/journal/write.h"

struct output {
	const char *name; /* as the user gave it, for messages; NULL before output_init() */
	struct output_path path;
	char old_path[PATH_MAX + sizeof(".old")];
	int name_lock; /* a descriptor, or -1 */
	bool takes_stdout;
	bool keeps_journal;
	bool is_name_synced;
	bool is_published; /* the name now holds a standard file, and no longer the journal */
	struct journal_writer journal;
	uint64_t size; /* of what was published */
};

/* Checks what it can and locks the name, but changes no file. "-" is standard output. */
int output_init(struct output *output, const char *path, struct error *err);
/* Moves an existing file to NAME.old and writes what the journal holds. Later calls do nothing. */
int output_create(struct output *output, struct error *err);
/* With @to_disk, the journal and its name outlast a power cut. */
int output_flush(struct output *output, bool to_disk, struct error *err);
/* Puts a standard file with all that was flushed in the journal's place. The journal goes on. */
int output_publish(struct output *output, struct error *err);
/* Call it whatever output_init() gave. It also accepts a zeroed output. */
void output_close(struct output *output);

/* Makes a standard file of the journal at @from. @to may be the same file, or "-". */
int output_recover(const char *from, const char *to, struct error *warning, struct error *err);

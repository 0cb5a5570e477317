/* Appends to a journal. Records wait in memory until journal_flush() has a file to go to. */
#pragma once

#include "formats/journal/layout.h"

/* Set `fd` to -1 or a file, and leave the rest zero. */
struct journal_writer {
	int fd;
	struct buffer pending;
	uint64_t written;
	bool write_failed;
};

void journal_begin(struct journal_writer *journal, const struct journal_header *header);
/* Writes by itself once much is waiting. */
int journal_add(struct journal_writer *journal, enum journal_record_type type, uint32_t key,
		const void *body, size_t size, struct error *err);
/* The same for a buffer, which may have run out of memory. */
int journal_add_buffer(struct journal_writer *journal, enum journal_record_type type, uint32_t key,
		       const struct buffer *body, struct error *err);
/* After one failed write all later ones fail, so that nothing follows a cut record. */
int journal_flush(struct journal_writer *journal, struct error *err);
/* Leaves the file open. */
void journal_writer_free(struct journal_writer *journal);

/* Appends to a journal. Records wait in memory until journal_flush() has a file to go to. */
#pragma once

#include "formats/journal/layout.h"
#include "formats/statement.h"

/* Set `fd` to -1 or a file, and leave the rest zero. */
struct journal_writer {
	int fd;
	struct buffer pending;
	uint64_t written;
	bool write_failed;
};

void journal_begin(struct journal_writer *journal, const struct journal_header *header);
/* Adds a record, and flushes if much is waiting. */
int journal_add(struct journal_writer *journal, enum journal_record_type type, uint32_t key,
		const void *body, size_t size, struct error *err);
/* Does the same for a buffer. */
int journal_add_buffer(struct journal_writer *journal, enum journal_record_type type, uint32_t key,
		       const struct buffer *body, struct error *err);
/* States the CPUs and tasks that are recorded. Call it once, after the content's first record. */
int journal_add_cover(struct journal_writer *journal, const struct stated_cover *cover,
		      struct error *err);
/* States that @cpu is not recorded from @time on the trace's clock, or that it is again. */
int journal_add_offline(struct journal_writer *journal, int32_t cpu, int64_t time, bool is_offline,
			struct error *err);
/* After one failed write all later ones fail, so that nothing follows a cut record. */
int journal_flush(struct journal_writer *journal, struct error *err);
/* Leaves the file open. */
void journal_writer_free(struct journal_writer *journal);

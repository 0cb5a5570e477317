/* Reads the sound part of a journal. */
#pragma once

#include "base/cursor.h"
#include "base/files/file.h"
#include "formats/journal/layout.h"

struct journal_record {
	uint32_t type;
	uint32_t key;
	uint32_t size;
	uint64_t offset; /* of the body */
};

struct journal {
	const struct file *file;
	struct journal_header header;
	ARRAY(struct journal_record) records; /* their checksums hold */
	struct buffer statement;	      /* the bodies of all records of that type, joined */
	struct buffer body;
};

bool journal_probe(const uint8_t *head, size_t size);
/* Decodes the JOURNAL_RECORD_HEADER_SIZE bytes of a record's @head, which lie at @offset. */
struct journal_record journal_record_of(const uint8_t *head, uint64_t offset);
/*
 * Checks every record. An unfinished or damaged journal is taken up to its last checkpoint, and
 * @warning says so. Call journal_close() whatever the result.
 */
int journal_open(struct journal *journal, const struct file *file, struct error *warning,
		 struct error *err);
/* Points @body at a record's body, in the target's byte order. It lasts until the next call. */
int journal_read_body(struct journal *journal, const struct journal_record *record,
		      struct cursor *body, struct error *err);
void journal_close(struct journal *journal);

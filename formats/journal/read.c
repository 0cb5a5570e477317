#include "formats/journal/read.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/limits.h"

bool journal_probe(const uint8_t *head, size_t size)
{
	return size >= JOURNAL_MAGIC_SIZE && !memcmp(head, JOURNAL_MAGIC, JOURNAL_MAGIC_SIZE);
}

static int read_header(struct journal *journal, struct error *err)
{
	struct journal_header *header = &journal->header;
	uint8_t bytes[JOURNAL_HEADER_SIZE];

	if (file_read(journal->file, 0, bytes, sizeof(bytes), err) < 0)
		return error_prefix(err, "header");
	if (!journal_probe(bytes, sizeof(bytes)))
		return error_set(err, "offset 0: not a journal");

	struct cursor cur = cursor_over(bytes, sizeof(bytes), 0, HOST_BIG_ENDIAN);

	cursor_bytes(&cur, JOURNAL_MAGIC_SIZE);

	uint32_t version = cursor_u32(&cur);

	if (version != JOURNAL_VERSION)
		return error_set(err, "offset 8: version %" PRIu32 ", but this kwork reads only %d",
				 version, JOURNAL_VERSION);
	header->content = cursor_u8(&cur);
	header->abi.big_endian = cursor_u8(&cur);
	header->abi.long_size = cursor_u8(&cur);
	header->compression = cursor_u8(&cur);
	header->abi.page_size = cursor_u32(&cur);
	if (cursor_u32(&cur) != crc32(0, bytes, sizeof(bytes) - 4))
		return error_set(err, "offset 20: the header's checksum is wrong");
	if (header->abi.long_size != 4 && header->abi.long_size != 8)
		return error_set(err, "offset 14: a long of %u bytes", header->abi.long_size);
	if (header->compression > COMPRESSION_ZSTD)
		return error_set(err, "offset 15: unknown compression %u", header->compression);
	return 0;
}

struct journal_record journal_record_of(const uint8_t *head, uint64_t offset)
{
	return (struct journal_record){
		.type = load_u32(head + 4, HOST_BIG_ENDIAN),
		.key = load_u32(head + 8, HOST_BIG_ENDIAN),
		.size = load_u32(head + 12, HOST_BIG_ENDIAN),
		.offset = offset + JOURNAL_RECORD_HEADER_SIZE,
	};
}

/* Gives 0 with the record at @offset or with what is wrong with it in @fault; or else -1. */
static int check_record(struct journal *journal, uint64_t offset, struct journal_record *record,
			const char **fault, struct error *err)
{
	uint64_t left = journal->file->size - offset;
	uint8_t head[JOURNAL_RECORD_HEADER_SIZE];

	*fault = "the recording did not finish";
	if (left < sizeof(head))
		return 0;
	if (file_read(journal->file, offset, head, sizeof(head), err) < 0)
		return -1;
	*record = journal_record_of(head, offset);
	if (record->size > left - sizeof(head) || record->size > LIMIT_SECTION_SIZE)
		return 0;
	if (file_read_block(journal->file, record->offset, record->size, &journal->body, err) < 0)
		return -1;

	uLong sum = crc32(0, head + 4, sizeof(head) - 4);

	if (record->size)
		sum = crc32(sum, journal->body.data, record->size);
	*fault = sum == load_u32(head, HOST_BIG_ENDIAN) ? NULL : "a record's checksum is wrong";
	return 0;
}

int journal_open(struct journal *journal, const struct file *file, struct error *warning,
		 struct error *err)
{
	uint64_t offset = JOURNAL_HEADER_SIZE;
	size_t settled = 0;

	*journal = (struct journal){ .file = file };
	if (read_header(journal, err) < 0)
		return -1;
	for (;;) {
		struct journal_record record;
		const char *fault;

		if (check_record(journal, offset, &record, &fault, err) < 0)
			return -1;
		if (fault) {
			error_format(warning, "journal offset %" PRIu64 ": %s", offset, fault);
			break;
		}
		if (record.type == JOURNAL_END)
			return 0;
		if (record.type == JOURNAL_STATEMENT)
			buffer_put(&journal->statement, journal->body.data, record.size);
		*array_push(&journal->records) = record;
		if (record.type == JOURNAL_CHECKPOINT)
			settled = journal->records.count;
		offset = record.offset + record.size;
	}
	/* Past a checkpoint some CPUs have more than others, which would look like idle time. */
	if (settled)
		journal->records.count = settled;
	return 0;
}

int journal_read_body(struct journal *journal, const struct journal_record *record,
		      struct cursor *body, struct error *err)
{
	if (file_read_block(journal->file, record->offset, record->size, &journal->body, err) < 0)
		return -1;
	*body = cursor_over(journal->body.data, record->size, record->offset,
			    journal->header.abi.big_endian != HOST_BIG_ENDIAN);
	return 0;
}

void journal_close(struct journal *journal)
{
	free(journal->records.items);
	buffer_free(&journal->statement);
	buffer_free(&journal->body);
}

#include "formats/journal/write.h"

#include <zlib.h>

#include "base/files/file.h"
#include "base/limits.h"

#define FLUSH_SIZE (256U << 10)

void journal_begin(struct journal_writer *journal, const struct journal_header *header)
{
	struct buffer *out = &journal->pending;

	out->swap = HOST_BIG_ENDIAN;
	buffer_put(out, JOURNAL_MAGIC, JOURNAL_MAGIC_SIZE);
	buffer_put_unsigned(out, 4, JOURNAL_VERSION);
	buffer_put_unsigned(out, 1, header->content);
	buffer_put_unsigned(out, 1, header->abi.big_endian);
	buffer_put_unsigned(out, 1, header->abi.long_size);
	buffer_put_unsigned(out, 1, header->compression);
	buffer_put_unsigned(out, 4, header->abi.page_size);
	buffer_put_unsigned(out, 4, crc32_z(0, out->data, out->size));
}

int journal_add(struct journal_writer *journal, enum journal_record_type type, uint32_t key,
		const void *body, size_t size, struct error *err)
{
	struct buffer *out = &journal->pending;
	size_t start = out->size;

	if (size > LIMIT_SECTION_SIZE)
		return error_set(err, "%zu bytes is past the limit of %u for one journal record",
				 size, LIMIT_SECTION_SIZE);
	out->swap = HOST_BIG_ENDIAN;
	buffer_put_unsigned(out, 4, 0);
	buffer_put_unsigned(out, 4, type);
	buffer_put_unsigned(out, 4, key);
	buffer_put_unsigned(out, 4, size);
	buffer_put(out, body, size);
	store_unsigned(out->data + start, 4,
		       crc32_z(0, out->data + start + 4, out->size - start - 4), out->swap);
	return out->size >= FLUSH_SIZE ? journal_flush(journal, err) : 0;
}

int journal_add_buffer(struct journal_writer *journal, enum journal_record_type type, uint32_t key,
		       const struct buffer *body, struct error *err)
{
	return journal_add(journal, type, key, body->data, body->size, err);
}

int journal_add_cover(struct journal_writer *journal, const struct stated_cover *cover,
		      struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	statement_put_cover(&text, cover);
	return journal_add_buffer(journal, JOURNAL_STATEMENT, 0, &text, err);
}

int journal_add_offline(struct journal_writer *journal, int32_t cpu, int64_t time, bool is_offline,
			struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	statement_put_offline(&text, cpu, time, is_offline);
	return journal_add_buffer(journal, JOURNAL_STATEMENT, 0, &text, err);
}

int journal_flush(struct journal_writer *journal, struct error *err)
{
	struct buffer *out = &journal->pending;

	if (journal->write_failed)
		return error_set(err, "cannot write after an earlier failure");
	if (journal->fd < 0)
		return 0;
	if (write_all(journal->fd, out->data, out->size, err) < 0) {
		journal->write_failed = true;
		return -1;
	}
	journal->written += out->size;
	out->size = 0;
	return 0;
}

void journal_writer_free(struct journal_writer *journal)
{
	buffer_free(&journal->pending);
}

/* The libFuzzer target for journals. The input lists records, and this adds their checksums. */
#include "base/cursor.h"
#include "formats/journal/write.h"
#include "tests/formats/drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor cur = cursor_over(data, size, 0, false);
	struct journal_writer journal = { .fd = -1 };
	struct journal_header header = { 0 };
	struct error err;
	uint8_t choices = cursor_u8(&cur), cut = cursor_u8(&cur);

	header.content = choices & 1 ? JOURNAL_OF_PERF : JOURNAL_OF_FTRACE;
	header.abi.big_endian = choices & 2;
	header.abi.long_size = choices & 4 ? 4 : 8;
	header.compression = choices >> 3 & 3;
	header.abi.page_size = cursor_u32(&cur);
	journal_begin(&journal, &header);
	while (cursor_left(&cur)) {
		uint8_t type = cursor_u8(&cur);
		uint32_t key = cursor_u32(&cur);
		struct cursor body = cursor_slice(&cur, cursor_u8(&cur));

		if (!cur.failed)
			journal_add(&journal, type, key, body.data, body.size, &err);
	}
	drain_bytes(journal.pending.data, journal.pending.size - MIN(cut, journal.pending.size),
		    &(struct trace_options){ .stacks = true });
	journal_writer_free(&journal);
	return 0;
}

/* The libFuzzer target for summaries. The input is a byte of choices, a count of CPUs, an
 * interval's times, and its rows of sums or of histograms. */
#include "formats/summary/summary.h"
#include "base/cursor.h"
#include "tests/formats/drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const events[] = { "irq:softirq_entry" };
	struct cursor cur = cursor_over(data, size, 0, false);
	uint8_t choices = cursor_u8(&cur);
	const struct trace_abi abi = { .big_endian = choices & 1,
				       .long_size = 8,
				       .page_size = 4096 };
	const struct summary_origin origin = {
		cursor_u8(&cur), choices & 2, "h", "k", "a", "v", events, 1, choices & 4
	};
	struct summary_interval interval = { .start = (int64_t)cursor_u64(&cur) };
	struct journal_writer journal = { .fd = -1 };
	struct codec codec = { .kind = COMPRESSION_NONE };
	struct buffer rows = { 0 }, histograms = { 0 };
	struct error err;

	interval.end = (int64_t)cursor_u64(&cur);
	if (!cur.failed) {
		buffer_put(choices & 4 ? &histograms : &rows, data + cur.pos, cursor_left(&cur));
		if (summary_begin(&journal, &abi, &codec, &origin, &err) == 0 &&
		    summary_add_histograms(&journal, &codec, &histograms, &err) == 0 &&
		    summary_add_interval(&journal, &codec, &interval, &rows, &err) == 0)
			drain_bytes(journal.pending.data, journal.pending.size,
				    &(struct trace_options){ 0 });
	}
	buffer_free(&rows);
	buffer_free(&histograms);
	journal_writer_free(&journal);
	return 0;
}

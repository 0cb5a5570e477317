#include "formats/journal/unwrap.h"

int journal_unwrap(const struct file *file, int out_fd, struct error *warning, struct error *err)
{
	SCOPED(journal_close) struct journal journal = { 0 };

	if (journal_open(&journal, file, warning, err) < 0)
		return -1;
	switch (journal.header.content) {
	case JOURNAL_OF_FTRACE:
		return journal_to_tracedat(&journal, out_fd, err);
	case JOURNAL_OF_PERF:
		return journal_to_perf(&journal, out_fd, err);
	case JOURNAL_OF_SUMS:
		return error_set(
			err, "a summary has no other form, and kwork-analyze reads it as it is");
	default:
		return error_set(err, "offset 12: content of kind %u, which is not a trace",
				 journal.header.content);
	}
}

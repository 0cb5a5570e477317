/* Turns a journal of perf records into a perf.data. */
#include <inttypes.h>

#include "base/files/file.h"
#include "formats/journal/unwrap.h"
#include "formats/perf/write_header.h"
#include "formats/perf/write_record.h"
#include "formats/private.h"

static int take_event(struct perf_header *header, struct cursor *body, struct error *err)
{
	const uint8_t *attr = cursor_bytes(body, PERF_WRITTEN_ATTR_SIZE);
	const char *name = cursor_string(body);
	size_t ids_size = cursor_left(body) / 8 * 8;

	if (cursor_check(body, "event", err) < 0)
		return -1;

	struct perf_header_event *event = array_push(&header->events);

	memcpy(event->attr, attr, sizeof(event->attr));
	buffer_put_text(&event->name, name);
	buffer_put(&event->ids, cursor_bytes(body, ids_size), ids_size);
	return 0;
}

static int take_ids(struct perf_header *header, const struct journal_record *record,
		    struct cursor *body, struct error *err)
{
	if (record->key >= header->events.count)
		return error_set(err,
				 "offset %" PRIu64 ": there is no event %" PRIu32 " for these ids",
				 record->offset, record->key);
	buffer_put(&header->events.items[record->key].ids, body->data, body->size / 8 * 8);
	return 0;
}

static int take_metadata(struct journal *journal, const struct journal_record *record,
			 struct perf_header *header, struct error *err)
{
	struct cursor body;

	if (record->type != JOURNAL_PERF_EVENT && record->type != JOURNAL_PERF_FEATURE &&
	    record->type != JOURNAL_PERF_IDS)
		return 0;
	if (journal_read_body(journal, record, &body, err) < 0)
		return -1;
	if (record->type == JOURNAL_PERF_EVENT)
		return take_event(header, &body, err);
	if (record->type == JOURNAL_PERF_IDS)
		return take_ids(header, record, &body, err);
	if (record->key >= PERF_FEATURE_BITS)
		return error_set(err, "offset %" PRIu64 ": perf.data has no feature %" PRIu32,
				 record->offset, record->key);

	struct buffer *feature = perf_header_feature(header, record->key);

	feature->size = 0;
	buffer_put(feature, body.data, body.size);
	return 0;
}

int journal_to_perf(struct journal *journal, int out_fd, struct error *err)
{
	SCOPED(perf_header_free) struct perf_header header = { .abi = journal->header.abi };
	SCOPED(buffer_free) struct buffer head = abi_buffer(&header.abi), tail = head;
	/* A closing round keeps the size above 0, which would mark the file as unfinished. */
	uint64_t data_size = sizeof(struct perf_event_header);

	for (size_t i = 0; i < journal->records.count; i++) {
		const struct journal_record *record = &journal->records.items[i];

		if (record->type == JOURNAL_PERF_RECORDS)
			data_size += record->size;
		if (take_metadata(journal, record, &header, err) < 0)
			return -1;
	}
	if (!header.events.count)
		return error_set(err, "the recording ended before it named its events");
	buffer_put(perf_header_feature(&header, PERF_FEATURE_KWORK_STATEMENT),
		   journal->statement.data, journal->statement.size);
	perf_put_head(&head, &header, data_size);
	if (write_all(out_fd, head.data, head.size, err) < 0)
		return -1;
	for (size_t i = 0; i < journal->records.count; i++) {
		const struct journal_record *record = &journal->records.items[i];

		if (record->type == JOURNAL_PERF_RECORDS &&
		    file_copy(journal->file, record->offset, record->size, out_fd, err) < 0)
			return -1;
	}
	perf_put_round(&tail);
	perf_put_tail(&tail, &header, data_size);
	return write_all(out_fd, tail.data, tail.size, err);
}

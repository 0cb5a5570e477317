#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "formats/reader.h"
#include "formats/statement.h"
#include "formats/summary/summary.h"

/* The rows of one record, as they are being read. */
struct rows {
	struct buffer plain;
	struct cursor cursor;
	uint64_t offset; /* of the record */
};

struct summary {
	struct journal journal;
	size_t next_record;
	uint32_t flags;
	int64_t previous_end;
	struct codec codec;
	struct rows sums, histograms;
	const struct journal_record
		*packed_histograms; /* the interval's, until they are asked for */
};

static const char *keep_string(struct trace *trace, struct cursor *body)
{
	return arena_strdup(&trace->arena, cursor_string(body));
}

static int add_event(struct trace *trace, const char *full_name, struct error *err)
{
	const char *colon = strchr(full_name, ':');

	if (!colon)
		return error_set(err, "the event '%s' has no system", full_name);

	const char *system = arena_copy(&trace->arena, full_name, (size_t)(colon - full_name));
	struct event_type *type = type_table_add(&trace->type_table, system, colon + 1, err);

	if (!type)
		return -1;
	type->is_tracepoint = type->recorded = true;
	return 0;
}

static int read_origin(struct trace *trace, struct error *err)
{
	struct summary *summary = trace->state;
	const struct journal_record *first = summary->journal.records.items;
	struct trace_info *info = &trace->info;
	struct cursor body;

	if (!summary->journal.records.count || first->type != JOURNAL_SUMS_ORIGIN)
		return error_set(err, "the summary ends before it says where it was made");
	if (!first->key || first->key > LIMIT_CPUS)
		return error_set(err, "offset %" PRIu64 ": %" PRIu32 " CPUs", first->offset,
				 first->key);
	if (journal_read_body(&summary->journal, first, &body, err) < 0)
		return -1;
	summary->flags = cursor_u32(&body);
	info->format = "summary";
	info->clock = "mono";
	info->cpu_count = first->key;
	info->big_endian = summary->journal.header.abi.big_endian;
	info->long_size = summary->journal.header.abi.long_size;
	info->hostname = keep_string(trace, &body);
	info->kernel = keep_string(trace, &body);
	info->arch = keep_string(trace, &body);
	info->recorder_version = keep_string(trace, &body);
	while (cursor_left(&body)) {
		const char *event = keep_string(trace, &body);

		if (!body.failed && add_event(trace, event, err) < 0)
			return -1;
	}
	return cursor_check(&body, "origin", err);
}

static int open_summary(struct trace *trace, struct error *err)
{
	struct summary *summary = trace->state = allocate(1, sizeof(*summary));
	struct error warning = { .message = "" };

	if (journal_open(&summary->journal, &trace->input->file, &warning, err) < 0)
		return -1;
	if (warning.message[0]) {
		*err = warning;
		if (trace_damage(trace, err) < 0)
			return -1;
	}
	summary->codec.kind = summary->journal.header.compression;

	const struct buffer *statement = &summary->journal.statement;
	struct cursor text = cursor_over(statement->data, statement->size, 0, false);

	return read_origin(trace, err) < 0 ? -1 : statement_read(trace, &text, err);
}

/* Unpacks the rest of @body, which is a size and the rows. */
static int unpack_rows(struct summary *summary, const struct journal_record *record,
		       struct cursor *body, struct rows *rows, struct error *err)
{
	uint32_t size = cursor_u32(body);

	if (cursor_check(body, "its head", err) < 0)
		return -1;
	if (size > LIMIT_SECTION_SIZE)
		return error_set(err, "%" PRIu32 " bytes of rows", size);

	uint8_t *plain = buffer_reset_to(&rows->plain, size);

	rows->offset = record->offset;
	rows->cursor = cursor_over(plain, size, 0, body->swap);
	if (!size)
		return 0;
	return codec_unpack(&summary->codec, body->data + body->pos, cursor_left(body), plain, size,
			    err);
}

static int read_interval(struct summary *summary, const struct journal_record *record,
			 struct summary_interval *interval, struct error *err)
{
	struct cursor body;

	if (journal_read_body(&summary->journal, record, &body, err) < 0)
		return -1;
	interval->start = (int64_t)cursor_u64(&body);
	interval->end = (int64_t)cursor_u64(&body);
	interval->overflows = cursor_u64(&body);
	interval->misses = cursor_u64(&body);
	if (unpack_rows(summary, record, &body, &summary->sums, err) < 0)
		return -1;
	if (interval->start < summary->previous_end || interval->end < interval->start ||
	    interval->end >= LIMIT_TIME)
		return error_set(err, "its times are out of order");
	summary->previous_end = interval->end;
	return 0;
}

int summary_next_interval(struct trace *trace, struct summary_interval *interval, struct error *err)
{
	struct summary *summary = trace->state;

	summary->packed_histograms = NULL;
	summary->histograms.cursor = (struct cursor){ 0 };
	while (summary->next_record < summary->journal.records.count) {
		const struct journal_record *record =
			&summary->journal.records.items[summary->next_record++];

		if (record->type == JOURNAL_SUMS_HISTOGRAMS)
			summary->packed_histograms = record;
		if (record->type != JOURNAL_SUMS_INTERVAL)
			continue;
		if (read_interval(summary, record, interval, err) < 0)
			return error_prefix(err, "the interval at offset %" PRIu64, record->offset);
		return 1;
	}
	return 0;
}

static int64_t read_amount(struct cursor *rows, bool may_be_unknown, bool *is_sane)
{
	int64_t amount = (int64_t)cursor_u64(rows);

	*is_sane &= (amount >= 0 && amount < LIMIT_TIME) || (may_be_unknown && amount == NO_VALUE);
	return amount;
}

/* Tells whether the row's values are in range, and its table is below @tables. */
static bool read_row(struct cursor *rows, enum summary_table tables, struct summary_row *row)
{
	struct summary_sums *sums = &row->sums;
	uint32_t table = cursor_u32(rows);

	row->table = table;
	row->cpu = cursor_u32(rows);
	row->class = cursor_string(rows);
	row->name = cursor_string(rows);
	row->number = (int64_t)cursor_u64(rows);
	row->address = cursor_u64(rows);
	row->tid = (int32_t)cursor_u32(rows);
	row->pid = (int32_t)cursor_u32(rows);
	row->life = cursor_u32(rows);
	row->comm = cursor_string(rows);

	bool is_sane = table < tables && row->cpu < LIMIT_CPUS;

	sums->tag = (int64_t)cursor_u64(rows);
	sums->count = read_amount(rows, false, &is_sane);
	sums->total = read_amount(rows, true, &is_sane);
	sums->self = read_amount(rows, true, &is_sane);
	sums->min = read_amount(rows, true, &is_sane);
	sums->max = read_amount(rows, true, &is_sane);
	sums->max_start = read_amount(rows, true, &is_sane);
	sums->first = read_amount(rows, true, &is_sane);
	sums->last = read_amount(rows, true, &is_sane);
	sums->incomplete = read_amount(rows, false, &is_sane);
	return is_sane;
}

static int check_row(const struct rows *rows, const char *record, bool is_sane, struct error *err)
{
	if (rows->cursor.failed || !is_sane)
		return error_set(err, "the %s at offset %" PRIu64 ": a row is %s", record,
				 rows->offset, rows->cursor.failed ? "cut short" : "out of range");
	return 1;
}

int summary_next_row(struct trace *trace, struct summary_row *row, struct error *err)
{
	struct rows *rows = &((struct summary *)trace->state)->sums;

	if (!cursor_left(&rows->cursor))
		return 0;
	return check_row(rows, "interval", read_row(&rows->cursor, SUMMARY_TOTAL_TABLES, row), err);
}

int summary_next_histogram(struct trace *trace, struct summary_row *row,
			   struct summary_buckets *buckets, struct error *err)
{
	struct summary *summary = trace->state;
	const struct journal_record *record = summary->packed_histograms;
	struct rows *rows = &summary->histograms;
	struct cursor body;

	summary->packed_histograms = NULL;
	if (record && (journal_read_body(&summary->journal, record, &body, err) < 0 ||
		       unpack_rows(summary, record, &body, rows, err) < 0))
		return error_prefix(err, "the histograms at offset %" PRIu64, record->offset);
	if (!cursor_left(&rows->cursor))
		return 0;

	bool is_sane = read_row(&rows->cursor, SUMMARY_TABLES, row);
	uint64_t used = cursor_u64(&rows->cursor);

	for (unsigned i = 0; i < SUMMARY_BUCKETS; i++)
		buckets->counts[i] =
			used >> i & 1 ? read_amount(&rows->cursor, false, &is_sane) : 0;
	return check_row(rows, "histograms", is_sane, err);
}

bool trace_is_summary(const struct trace *trace)
{
	return trace->reader == &summary_reader;
}

bool summary_has_timeline(const struct trace *trace)
{
	return ((const struct summary *)trace->state)->flags & SUMMARY_HAS_TIMELINE;
}

bool summary_has_histograms(const struct trace *trace)
{
	return ((const struct summary *)trace->state)->flags & SUMMARY_HAS_HISTOGRAMS;
}

static int refuse_events(struct trace *trace, struct event *event, struct error *err)
{
	(void)trace;
	(void)event;
	return error_limit(err, SUMMARY_LACKS_EVENTS);
}

static void close_summary(struct trace *trace)
{
	struct summary *summary = trace->state;

	journal_close(&summary->journal);
	codec_free(&summary->codec);
	buffer_free(&summary->sums.plain);
	buffer_free(&summary->histograms.plain);
	free(summary);
}

const struct reader summary_reader = {
	.probe = summary_probe,
	.open = open_summary,
	.next = refuse_events,
	.close = close_summary,
};

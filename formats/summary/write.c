/* A summary is written in this machine's byte order, which its header states. */

#include "formats/summary/summary.h"

int summary_begin(struct journal_writer *journal, const struct trace_abi *abi,
		  const struct codec *codec, const struct summary_origin *origin, struct error *err)
{
	SCOPED(buffer_free) struct buffer body = { 0 };

	journal_begin(journal, &(struct journal_header){ JOURNAL_OF_SUMS, *abi, codec->kind });
	buffer_put_unsigned(&body, 4,
			    (origin->has_timeline ? SUMMARY_HAS_TIMELINE : 0) |
				    (origin->has_histograms ? SUMMARY_HAS_HISTOGRAMS : 0));
	buffer_put_string(&body, origin->hostname);
	buffer_put_string(&body, origin->kernel);
	buffer_put_string(&body, origin->arch);
	buffer_put_string(&body, origin->recorder_version);
	for (size_t i = 0; i < origin->event_count; i++)
		buffer_put_string(&body, origin->events[i]);
	return journal_add_buffer(journal, JOURNAL_SUMS_ORIGIN, origin->cpu_count, &body, err);
}

void summary_put_row(struct buffer *rows, const struct summary_row *row)
{
	buffer_put_unsigned(rows, 4, row->table);
	buffer_put_unsigned(rows, 4, row->cpu);
	buffer_put_string(rows, row->class);
	buffer_put_string(rows, row->name);
	buffer_put_unsigned(rows, 8, (uint64_t)row->number);
	buffer_put_unsigned(rows, 8, row->address);
	buffer_put_unsigned(rows, 4, (uint32_t)row->tid);
	buffer_put_unsigned(rows, 4, (uint32_t)row->pid);
	buffer_put_unsigned(rows, 4, row->life);
	buffer_put_string(rows, row->comm);
	buffer_put(rows, &row->sums, sizeof(row->sums));
}

void summary_put_histogram(struct buffer *rows, const struct summary_row *row,
			   const struct summary_buckets *buckets)
{
	uint64_t used = 0;

	for (unsigned i = 0; i < SUMMARY_BUCKETS; i++)
		used |= (uint64_t)(buckets->counts[i] != 0) << i;
	summary_put_row(rows, row);
	buffer_put_unsigned(rows, 8, used);
	for (unsigned i = 0; i < SUMMARY_BUCKETS; i++)
		if (buckets->counts[i])
			buffer_put_unsigned(rows, 8, (uint64_t)buckets->counts[i]);
}

static int pack_rows(struct codec *codec, const struct buffer *rows, struct buffer *body,
		     struct error *err)
{
	buffer_put_unsigned(body, 4, rows->size);
	return rows->size ? codec_pack(codec, rows->data, rows->size, body, err) : 0;
}

int summary_add_histograms(struct journal_writer *journal, struct codec *codec,
			   const struct buffer *rows, struct error *err)
{
	SCOPED(buffer_free) struct buffer body = { 0 };

	if (!rows->size)
		return 0;
	if (pack_rows(codec, rows, &body, err) < 0)
		return -1;
	return journal_add_buffer(journal, JOURNAL_SUMS_HISTOGRAMS, 0, &body, err);
}

int summary_add_interval(struct journal_writer *journal, struct codec *codec,
			 const struct summary_interval *interval, const struct buffer *rows,
			 struct error *err)
{
	SCOPED(buffer_free) struct buffer body = { 0 };

	buffer_put(&body, interval, sizeof(*interval));
	if (pack_rows(codec, rows, &body, err) < 0)
		return -1;
	return journal_add_buffer(journal, JOURNAL_SUMS_INTERVAL, 0, &body, err);
}

#include "formats/perf/index/copies.h"

#include <inttypes.h>
#include <stdlib.h>

/* A longer copy, or one of more dumps, is not found. Those seen have a few kilobytes. */
#define LONGEST_COPY ((size_t)1 << 20)
#define MOST_DUMPS_COPIED 8
#define FIRST_READ_SIZE ((size_t)512)

/* A CPU's latest dumps in one file. The newest is at count - 1, modulo the size. */
struct cpu_tail {
	struct dump dumps[MOST_DUMPS_COPIED];
	size_t count;
	uint32_t file;
	int64_t time; /* of the last record */
};

struct step_back {
	size_t sequence; /* which starts there */
	uint64_t offset;
	int64_t latest_time;
	int32_t cpu;
	uint32_t original_count; /* they follow those of the step before, newest first */
};

static struct dump *dump_of_age(struct cpu_tail *tail, size_t age)
{
	return &tail->dumps[(tail->count - 1 - age) % MOST_DUMPS_COPIED];
}

static void add_step(struct copy_finder *finder, struct cpu_tail *tail, int64_t time,
		     struct step_back place)
{
	struct step_back *step = array_push(&finder->steps);

	*step = place;
	while (step->original_count < MIN(tail->count, MOST_DUMPS_COPIED)) {
		const struct dump *dump = dump_of_age(tail, step->original_count);

		if (dump->latest_time < time)
			break;
		*array_push(&finder->originals) = *dump;
		step->original_count++;
		step->latest_time = MAX(step->latest_time, dump->latest_time);
	}
}

bool copies_add(struct copy_finder *finder, const struct perf_file *perf, int32_t cpu,
		uint32_t file, int64_t first_time, struct dump records)
{
	if (unlikely((size_t)cpu >= finder->tails.count))
		array_extend_to(&finder->tails, (size_t)cpu + 1);
	if (unlikely(!finder->tails.items[cpu]))
		finder->tails.items[cpu] = allocate(1, sizeof(struct cpu_tail));

	struct cpu_tail *tail = finder->tails.items[cpu];

	if (unlikely(tail->file != file))
		*tail = (struct cpu_tail){ .file = file };

	struct dump *newest = dump_of_age(tail, 0);
	bool steps_back = first_time < tail->time;

	if (unlikely(steps_back))
		add_step(finder, tail, first_time,
			 (struct step_back){ .sequence = perf->sequences.count,
					     .offset = records.offset,
					     .cpu = cpu });
	if (tail->count && newest->offset + newest->size == records.offset) {
		newest->size += records.size;
		newest->latest_time = MAX(newest->latest_time, records.latest_time);
	} else {
		tail->dumps[tail->count++ % MOST_DUMPS_COPIED] = records;
	}
	tail->time = records.latest_time;
	return steps_back;
}

/* The records from a step back on, as far as their CPU and times allow them to be a copy. */
struct suspect {
	struct buffer bytes;
	size_t size;
	/* The records up to the first of another time. These bytes occur once in the original. */
	size_t lead_size;
	/* Where that record starts, if its time is a step back too, or else 0. */
	size_t second_step;
	/* A file that may be cut short ends here, so this may be only the start of a copy. */
	bool is_cut_off;
	struct buffer original;
};

static void suspect_free(struct suspect *suspect)
{
	buffer_free(&suspect->bytes);
	buffer_free(&suspect->original);
}

/* Gives false if the suspect may go on after the bytes that were read. */
static bool measure_suspect(const struct perf_file *perf, const struct step_back *step,
			    struct suspect *suspect)
{
	const int64_t first_time = perf->sequences.items[step->sequence].time;
	struct perf_record record;
	struct error ignored;

	suspect->size = suspect->lead_size = suspect->second_step = 0;
	while (suspect->bytes.size - suspect->size >= PERF_RECORD_HEADER_SIZE) {
		perf_record_init(&record, suspect->bytes.data + suspect->size, perf->swap);
		if (record.size > suspect->bytes.size - suspect->size)
			return false;
		if (record.size < PERF_RECORD_HEADER_SIZE ||
		    perf_place(perf, &record, &ignored) < 0 || record.cpu != step->cpu ||
		    record.time > step->latest_time ||
		    (suspect->lead_size && record.time <= first_time))
			return true;
		if (record.time < first_time)
			suspect->second_step = suspect->size;
		suspect->size += record.size;
		if (!suspect->lead_size && record.time != first_time)
			suspect->lead_size = suspect->size;
	}
	return false;
}

/* Most steps back are one late record, so this reads little at first. */
static int read_suspect(const struct perf_file *perf, const struct step_back *step,
			struct suspect *suspect, struct error *err)
{
	const struct perf_sequence *start = &perf->sequences.items[step->sequence];
	const struct file *file = &perf->files.items[start->file];
	size_t most = size_within(file->size - start->offset, LONGEST_COPY);
	bool has_ended = false;

	for (size_t size = FIRST_READ_SIZE;; size *= 2) {
		if (file_read_block(file, start->offset, MIN(size, most), &suspect->bytes, err) < 0)
			return -1;
		has_ended = measure_suspect(perf, step, suspect);
		if (has_ended || size >= most)
			break;
	}
	suspect->is_cut_off = !has_ended && most == file->size - start->offset &&
			      (perf->is_pipe || perf->trace->damage_count);
	if (suspect->is_cut_off && !suspect->lead_size)
		suspect->lead_size = suspect->size;
	return 0;
}

/*
 * Gives how many of the suspect's bytes repeat @count @originals, or -1. They must do so up to the
 * originals' end, or until the suspect is cut off.
 */
static ssize_t copied_size(const struct file *file, const struct dump *originals, size_t count,
			   struct suspect *suspect, struct error *err)
{
	const size_t reach = suspect->is_cut_off ? LONGEST_COPY : suspect->size;
	uint8_t *end = buffer_reset_to(&suspect->original, reach) + reach;
	size_t size = 0;

	for (const struct dump *dump = originals; dump < originals + count; dump++) {
		size_t part = size_within(dump->size, reach - size);

		size += part;
		if (file_read(file, dump->offset + dump->size - part, end - size, part, err) < 0)
			return -1;
	}

	const uint8_t *lead = memmem(end - size, size, suspect->bytes.data, suspect->lead_size);

	if (!lead)
		return 0;
	size = MIN((size_t)(end - lead), suspect->size);
	return memcmp(lead, suspect->bytes.data, size) ? 0 : (ssize_t)size;
}

/* Gives how many records the first @size bytes are, or 0 if they end inside one. */
static size_t count_records(const struct perf_file *perf, const uint8_t *bytes, size_t size)
{
	struct perf_record record;
	size_t at = 0, count = 0;

	for (; at < size; at += record.size, count++)
		perf_record_init(&record, bytes + at, perf->swap);
	return at == size ? count : 0;
}

/* Cuts @size bytes of the file off the sequences from @first on. One left empty loses its time. */
static void cut_sequences(struct perf_file *perf, struct perf_sequence *first, size_t size)
{
	const struct perf_sequence *last = &perf->sequences.items[perf->sequences.count - 1];
	const uint64_t end = first->offset + size;

	for (struct perf_sequence *sequence = first; sequence <= last; sequence++) {
		if (!sequence->size)
			continue;
		if (sequence->file != first->file || sequence->offset >= end)
			break;

		uint32_t cut = (uint32_t)MIN(sequence->size, end - sequence->offset);

		sequence->offset += cut;
		sequence->size -= cut;
		if (!sequence->size)
			sequence->time = NO_VALUE;
	}
}

static void drop_empty_sequences(struct perf_file *perf)
{
	size_t kept = 0;

	for (size_t i = 0; i < perf->sequences.count; i++)
		if (perf->sequences.items[i].time != NO_VALUE)
			perf->sequences.items[kept++] = perf->sequences.items[i];
	perf->sequences.count = kept;
}

int copies_remove(const struct copy_finder *finder, struct perf_file *perf, struct error *err)
{
	SCOPED(suspect_free) struct suspect suspect = { 0 };
	const struct dump *originals = finder->originals.items;
	uint64_t dropped = 0, read_until = 0;
	uint32_t read_file = 0;

	for (size_t i = 0; i < finder->steps.count; i++) {
		const struct step_back *step = &finder->steps.items[i];
		struct perf_sequence *start = &perf->sequences.items[step->sequence];

		originals += step->original_count;
		/* A step inside a suspect is a late record. This also keeps the cost linear. */
		if (start->file == read_file && step->offset < read_until)
			continue;
		if (read_suspect(perf, step, &suspect, err) < 0)
			return -1;
		read_file = start->file;
		read_until = step->offset + suspect.size;
		if (!suspect.lead_size)
			continue;

		ssize_t size = copied_size(&perf->files.items[start->file],
					   originals - step->original_count, step->original_count,
					   &suspect, err);

		if (size < 0)
			return -1;

		size_t count = count_records(perf, suspect.bytes.data, (size_t)size);

		if (count)
			cut_sequences(perf, start, (size_t)size);
		else if (suspect.second_step) /* A copy may follow a late record. */
			read_until = step->offset + suspect.second_step;
		dropped += count;
	}
	if (!dropped)
		return 0;
	drop_empty_sequences(perf);
	trace_warn(perf->trace,
		   "%s has %" PRIu64 " records that perf record wrote twice; they count once",
		   perf->trace->input->name, dropped);
	return 0;
}

void copies_free(struct copy_finder *finder)
{
	for (size_t cpu = 0; cpu < finder->tails.count; cpu++)
		free(finder->tails.items[cpu]);
	free(finder->tails.items);
	free(finder->steps.items);
	free(finder->originals.items);
}

/* Finds a sample that can be trusted, after damage that hides where the next record starts. */
#include "formats/perf/read.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define LARGEST_RECORD ((size_t)1 << 16)
#define FARTHEST_TIME (3600 * NS_PER_SECOND)

/* A sample is sound if the file describes it, it is near @time, and a record follows it. */
static bool is_sound_sample(const struct perf_file *perf, const uint8_t *bytes, size_t left,
			    int64_t time)
{
	struct perf_record record, next;
	struct error ignored;

	perf_record_init(&record, bytes, perf->swap);
	if (record.type != PERF_RECORD_SAMPLE || record.size % 8 ||
	    (size_t)record.size + PERF_RECORD_HEADER_SIZE > left ||
	    perf_place(perf, &record, &ignored) < 0 || record.time <= 0 ||
	    (time > 0 &&
	     (record.time < time - FARTHEST_TIME || record.time > time + FARTHEST_TIME)) ||
	    (perf->trace->info.cpu_count && record.cpu >= (int32_t)perf->trace->info.cpu_count))
		return false;
	perf_record_init(&next, bytes + record.size, perf->swap);
	return next.type && next.type <= PERF_TOOL_COMPRESSED2 &&
	       next.size >= PERF_RECORD_HEADER_SIZE && next.size % 8 == 0;
}

int perf_find_sample(const struct perf_file *perf, const struct file *file, int64_t time,
		     uint64_t *offset, uint64_t end, struct error *err)
{
	SCOPED(buffer_free) struct buffer block = { 0 };

	while (*offset < end) {
		size_t size = size_within(end - *offset, BLOCK_SIZE + LARGEST_RECORD);

		if (file_read_block(file, *offset, size, &block, err) < 0)
			return -1;
		for (size_t at = 0; at < MIN(size, BLOCK_SIZE); at += 4, *offset += 4)
			if (size - at >= PERF_RECORD_HEADER_SIZE &&
			    is_sound_sample(perf, block.data + at, size - at, time))
				return 0;
	}
	return 0;
}

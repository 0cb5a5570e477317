/* The libFuzzer target for one reader, which -DREADER names. */
#include "formats/reader.h"
#include "formats/unwrap.h"
#include "tests/formats/drain.h"

#ifndef READER
#define READER perf_reader
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t head_size = MIN(size, INPUT_HEAD_SIZE);

	if (READER.probe(data, head_size) || wrapper_find(data, head_size).name)
		drain_bytes(data, size, &(struct trace_options){ .stacks = true });
	return 0;
}

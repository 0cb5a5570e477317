/* With a latency tracer, such as irqsoff, a trace.dat holds the kernel's text in place of pages. */
#include "base/copy.h"
#include "base/limits.h"
#include "formats/tracedat/read.h"

static int unpack_chunks(struct tracedat_file *dat, uint64_t offset, struct file *text,
			 struct error *err)
{
	struct buffer plain = { 0 };
	uint8_t count[4];
	int status = file_read(dat->file, offset, count, sizeof(count), err);

	offset += sizeof(count);
	for (uint32_t i = 0; status == 0 && i < load_u32(count, dat->swap); i++) {
		status = tracedat_read_packed(dat, &offset, LIMIT_CHUNK_SIZE, &plain, err);
		if (status == 0)
			status = file_append(text, plain.data, plain.size, err);
		if (status == 0 && limit_expansion_exceeded(dat->file->size, text->size))
			status = error_limit(err, LIMIT_EXPANSION_MESSAGE);
	}
	buffer_free(&plain);
	return status < 0 ? trace_damage(dat->trace, err) : 0;
}

int tracedat_extract_text(struct tracedat_file *dat, struct file *text, struct error *err)
{
	uint8_t header[TRACEDAT_SECTION_HEADER_SIZE];
	uint64_t offset = dat->text_offset, size = UINT64_MAX;

	if (file_open_temporary(text, err) < 0)
		return -1;
	if (dat->version >= 7) {
		if (file_read(dat->file, offset, header, sizeof(header), err) < 0)
			return error_prefix(err, "latency text");
		offset += sizeof(header);
		size = load_u64(header + 8, dat->swap);
		if (load_u16(header + 2, dat->swap) & TRACEDAT_SECTION_COMPRESSED)
			return unpack_chunks(dat, offset, text, err);
	}
	text->size = MIN(size, dat->file->size - offset);
	return file_copy(dat->file, offset, text->size, text->fd, err);
}

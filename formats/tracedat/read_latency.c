/* With a latency tracer, such as irqsoff, a trace.dat holds the kernel's text in place of pages. */
#include "base/files/file.h"
#include "formats/tracedat/read.h"

static int unpack_chunks(struct tracedat_file *dat, uint64_t offset, struct file *text,
			 struct error *err)
{
	SCOPED(buffer_free) struct buffer plain = { 0 };
	uint32_t count;

	if (tracedat_read_u32(dat, offset, &count, err) < 0)
		return -1;
	for (offset += sizeof(count); count; count--) {
		if (tracedat_read_packed(dat, &dat->unpacker, &offset, LIMIT_CHUNK_SIZE, &plain,
					 err) < 0 ||
		    file_append(text, plain.data, plain.size, err) < 0)
			return -1;
		if (limit_expansion_exceeded(dat->file->size, text->size))
			return error_limit(err, LIMIT_EXPANSION_MESSAGE);
	}
	return 0;
}

int tracedat_extract_text(struct tracedat_file *dat, struct file *text, struct error *err)
{
	/* In version 6 the text is the rest of the file. */
	struct tracedat_section section = { .body = dat->text_offset, .size = UINT64_MAX };

	if (file_open_temporary(text, err) < 0)
		return -1;
	if (dat->version >= 7 &&
	    tracedat_read_section_header(dat, dat->text_offset, &section, err) < 0)
		return error_prefix(err, "latency text");
	if (section.compressed)
		return unpack_chunks(dat, section.body, text, err) < 0
			       ? trace_damage(dat->trace, err)
			       : 0;
	text->size = MIN(section.size, dat->file->size - section.body);
	return file_copy(dat->file, section.body, text->size, text->fd, err);
}

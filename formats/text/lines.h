/* Reads the lines of a file, whether LF, CR LF or CR ends them. */
#pragma once

#include "base/files/file.h"

struct line {
	char *text; /* without its end or trailing blanks; valid until the next line is read */
	uint64_t number;
	bool is_unended;  /* the file ends in it */
	bool is_broken;	  /* NUL bytes end it, as after a crash */
	bool is_too_long; /* `text` is the first LIMIT_LINE_LENGTH bytes */
};

/* Set `file` and leave the rest zero. Free `block` at the end. */
struct line_reader {
	const struct file *file;
	uint64_t offset; /* of what is not yet in the block */
	struct buffer block;
	size_t at;
	uint64_t number;
	char separator;
	bool in_long_line, in_zeros;
};

/* Gives 1 with the next line, 0 at the end, or -1. */
int line_next(struct line_reader *reader, struct line *line, struct error *err);

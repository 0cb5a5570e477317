#include "analyze/options/compression.h"

#include "analyze/options/options.h"

const struct option_spec compression_level_option = {
	"compression-level", 'z', "N", parse_count_option,
	"1 to 19, or for gzip and zlib to 9; by default 1, or for a pftrace 6"
};

int compression_choose(const struct invocation *call, enum compression otherwise,
		       struct compression_choice *choice, struct error *err)
{
	const char *name = parameter_text(call, "compression");
	int64_t level = parameter_integer(call, "compression_level", 1);

	choice->kind = otherwise;
	if (name && !compression_from_name(name, &choice->kind))
		choice->kind = COMPRESSION_ZLIB;

	int highest = choice->kind == COMPRESSION_ZLIB ? 9 : 19;

	if (level < 1 || level > highest)
		return error_usage(err, "-z takes a level from 1 to %d", highest);
	if (choice->kind == COMPRESSION_NONE && parameter_find(call, "compression_level"))
		return error_usage(err, "-z is a level of compression, and there is none: add "
					"--compression");
	choice->level = (int)level;
	return 0;
}

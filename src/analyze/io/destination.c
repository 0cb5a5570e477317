#include "analyze/io/destination.h"

#include <stdlib.h>
#include <unistd.h>

#include "output/compressor.h"

struct destination *destination_open(const char *path, struct error *err)
{
	struct destination *destination = malloc(sizeof(*destination));

	if (!destination) {
		error_format(err, "out of memory");
	} else if (!path || !strcmp(path, "-")) {
		destination->file = (struct staged_file){ .fd = -1 };
		sink_start(&destination->sink, STDOUT_FILENO, "standard output");
	} else if (staged_file_open(&destination->file, path, err) == 0) {
		sink_start(&destination->sink, destination->file.fd, path);
	} else {
		free(destination);
		return NULL;
	}
	return destination;
}

int destination_compress(struct destination *destination, enum compression kind, int level,
			 struct error *err)
{
	if (kind == COMPRESSION_NONE)
		return 0;
	destination->sink.compressor = compressor_create(kind, level);
	return destination->sink.compressor ? 0 : error_no_memory(err);
}

static int flush_all(struct sink *sink, struct error *err)
{
	if (sink_flush(sink, err) < 0)
		return -1;
	if (sink->compressor && compressor_write(sink->compressor, sink->fd, "", 0, true, err) < 0)
		return error_prefix(err, "%s", sink->name);
	return 0;
}

int destination_close(struct destination *destination, int status, struct error *err)
{
	if (status < 0)
		sink_drain(&destination->sink);
	else if (flush_all(&destination->sink, err) < 0 ||
		 staged_file_commit(&destination->file, err) < 0)
		status = -1;
	compressor_free(destination->sink.compressor);
	staged_file_discard(&destination->file);
	free(destination);
	return status;
}

#include "analyze/io/destination.h"

#include <stdlib.h>
#include <unistd.h>

struct destination *destination_open(const char *path, struct error *err)
{
	struct destination *destination = allocated(malloc(sizeof(*destination)));

	if (!path || !strcmp(path, "-")) {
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

void destination_compress(struct destination *destination, struct compression_choice choice)
{
	destination->sink.codec.kind = choice.kind;
	destination->sink.codec.level = choice.level;
}

int destination_close(struct destination *destination, int status, struct error *err)
{
	sink_end(&destination->sink, status < 0);
	if (status >= 0 && (sink_flush(&destination->sink, err) < 0 ||
			    staged_file_commit(&destination->file, err) < 0))
		status = -1;
	staged_file_discard(&destination->file);
	free(destination);
	return status;
}

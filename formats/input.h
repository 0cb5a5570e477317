/* An input is the file that a user names, made seekable and stripped of any wrapping. */
#pragma once

#include "base/files/file.h"

#define INPUT_HEAD_SIZE 4096

struct input {
	const char *name;   /* for messages */
	const char *path;   /* as it was given */
	const char *folder; /* set if the input is a folder, whose file `data` is `file` */
	struct file file;
	bool is_temporary; /* `file` is a copy, so `name` does not lead to it */
	uint8_t head[INPUT_HEAD_SIZE];
	size_t head_size;
	struct error warning; /* from unwrapping; empty if there is none */
};

/* "-" is standard input. @path must outlive the input. */
int input_open(struct input *input, const char *path, struct error *err);
/* Tells whether @path is a folder that is not itself a trace. */
bool input_is_plain_folder(const char *path);
void input_close(struct input *input);
/* Replaces @text by the whole unwrapped file, which may be as large as a section of a trace. */
int input_read_whole(const char *path, struct buffer *text, struct error *err);

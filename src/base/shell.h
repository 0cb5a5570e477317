/* Commands that are printed for the user to paste into a shell. */
#pragma once

#include "base/containers/buffer.h"

/* Appends @word, quoted if it must be. What a terminal would act on is written as an escape. */
void shell_put_word(struct buffer *out, const char *word);
/* Appends @path likewise, in a form that is no option. */
void shell_put_path(struct buffer *out, const char *path);

/* Turns a journal into the standard file that it stands for. Each writes from start to end. */
#pragma once

#include "formats/journal/read.h"

/* Serves as the `unwrap` of a struct wrapper. */
int journal_unwrap(const struct file *file, int out_fd, struct error *warning, struct error *err);

int journal_to_tracedat(struct journal *journal, int out_fd, struct error *err);
int journal_to_perf(struct journal *journal, int out_fd, struct error *err);

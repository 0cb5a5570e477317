/* Unpacks files compressed with gzip, zstd or atrace -z. See struct wrapper for the contract. */
#pragma once

#include "base/file.h"

bool gzip_probe(const uint8_t *head, size_t size);
int gzip_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err);
bool atrace_probe(const uint8_t *head, size_t size);
int atrace_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err);
bool zstd_probe(const uint8_t *head, size_t size);
int zstd_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err);

/* Converts UTF-16, in which PowerShell saves what adb prints. struct wrapper has the contract. */
#pragma once

#include "base/file.h"

bool utf16_probe(const uint8_t *head, size_t size);
int utf16_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err);

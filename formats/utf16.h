/* Text in UTF-16, as PowerShell saves what adb prints. See struct wrapper for the contract. */
#pragma once

#include "base/file.h"

bool utf16_probe(const uint8_t *head, size_t size);
int utf16_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err);

/* The back end of -b: the kernel pairs and sums, and each interval's sums are journalled. */
#pragma once

#include "record/backend.h"

#define SUMMARY_DEFAULT_OUTPUT "kwork.sums"

extern const struct backend summary_backend;

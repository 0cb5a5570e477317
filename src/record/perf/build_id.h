/* Reads a build ID without libelf, which the recorder does not link. */
#pragma once

#include "formats/perf/write_header.h"

#define PERF_BUILD_ID_SIZE BUILD_ID_MAX

size_t build_id_of_kernel(const char *sysfs, uint8_t id[BUILD_ID_MAX]);
struct build_id build_id_of_file(const char *path);

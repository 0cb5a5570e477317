/* GNU build ids, which tie a recording to the very binaries that ran. */
#pragma once

#include "formats/perf/write_header.h"

/* Both give the id's size, or 0 if there is none. */
size_t build_id_of_kernel(const char *sysfs, uint8_t id[PERF_BUILD_ID_SIZE]);
size_t build_id_of_file(const char *path, uint8_t id[PERF_BUILD_ID_SIZE]);

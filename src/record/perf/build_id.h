/* Reads a build ID without libelf, which the recorder does not link. */
#pragma once

#include "symbols/build_id.h"

struct build_id build_id_of_file(const char *path);

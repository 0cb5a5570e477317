/* kernel/probe.bpf.c, compiled. */
#pragma once

#include <stddef.h>

extern const unsigned char probe_object[];
extern const size_t probe_object_size;

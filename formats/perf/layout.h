/* Numbers of the perf.data format that <linux/perf_event.h> lacks. */
#pragma once

#include <linux/perf_event.h>
#include <time.h>

#include "base/util.h"

#define PERF_FILE_HEADER_SIZE 104
#define PERF_PIPE_HEADER_SIZE 16
#define PERF_FEATURE_BITS 256
#define PERF_CLOCK_DATA_VERSION 1
#define PERF_KERNEL_NAME "[kernel.kallsyms]"

/* These are named apart from the kernel's, which older headers do not have. */
#define PERF_RECORD_CGROUP_PATH 19
#define PERF_RECORD_DEFERRED_FRAMES 22
#define PERF_SAMPLE_CGROUP_ID (1U << 21)
#define PERF_SAMPLE_PAGE_SIZES (3U << 22)
#define PERF_CHAIN_USER_DEFERRED ((uint64_t)-640)
#define PERF_READ_FORMAT_LOST (1U << 4)
#define PERF_MISC_BUILD_ID_IN_MMAP (1U << 14)
#define PERF_MISC_BUILD_ID_HAS_SIZE (1U << 15)
#define PERF_MISC_LOST_TO_FILTER (1U << 15)

/* perf record --off-cpu ends with sums for each stack, and counts their times up from this. */
#define PERF_OFF_CPU_TIME (UINT64_MAX << 32)

/* Bits of an attribute's flag word, as a little-endian machine numbers them. */
enum perf_attr_flag {
	PERF_ATTR_INHERIT = 1,
	PERF_ATTR_FREQ = 10,
	PERF_ATTR_ENABLE_ON_EXEC = 12,
	PERF_ATTR_SAMPLE_ID_ALL = 18,
	PERF_ATTR_USE_CLOCKID = 25,
	PERF_ATTR_CONTEXT_SWITCH = 26,
	PERF_ATTR_WRITE_BACKWARD = 27,
};

/* Records that the perf tool writes, not the kernel. */
enum perf_tool_record {
	PERF_TOOL_FIRST = 64,
	PERF_TOOL_ATTR = 64,
	PERF_TOOL_TRACING_DATA = 66,
	PERF_TOOL_BUILD_ID = 67,
	PERF_TOOL_FINISHED_ROUND = 68,
	PERF_TOOL_ID_INDEX = 69,
	PERF_TOOL_AUXTRACE = 71,
	PERF_TOOL_THREAD_MAP = 73,
	PERF_TOOL_CPU_MAP = 74,
	PERF_TOOL_EVENT_UPDATE = 78,
	PERF_TOOL_FEATURE = 80,
	PERF_TOOL_COMPRESSED = 81,
	PERF_TOOL_COMPRESSED2 = 83,
};

enum perf_feature {
	PERF_FEATURE_TRACING_DATA = 1,
	PERF_FEATURE_BUILD_ID = 2,
	PERF_FEATURE_HOSTNAME = 3,
	PERF_FEATURE_OSRELEASE = 4,
	PERF_FEATURE_VERSION = 5,
	PERF_FEATURE_ARCH = 6,
	PERF_FEATURE_NRCPUS = 7,
	PERF_FEATURE_CMDLINE = 11,
	PERF_FEATURE_EVENT_DESC = 12,
	PERF_FEATURE_PMU_MAPPINGS = 16,
	PERF_FEATURE_GROUP_DESC = 17,
	PERF_FEATURE_DIR_FORMAT = 24,
	PERF_FEATURE_COMPRESSED = 27,
	PERF_FEATURE_CLOCK_DATA = 29,
	PERF_FEATURE_SIMPLEPERF_FACTS = 129,
};

/* Gives ftrace's name for the clock that an attribute chooses by @id, or NULL. */
static inline const char *perf_clock_name(int32_t id)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "mono",
		[CLOCK_MONOTONIC_RAW] = "mono_raw",
		[CLOCK_BOOTTIME] = "boot",
		[CLOCK_TAI] = "tai",
	};

	return (uint32_t)id < ARRAY_SIZE(names) ? names[id] : NULL;
}

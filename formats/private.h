/* What kwork adds to the standard formats. Stock perf and trace-cmd skip all of it. */
#pragma once

/* A trace.dat option: lines of "TID TGID", as in tracefs' saved_tgids. */
#define TRACEDAT_OPTION_KWORK_TGIDS 0x4b57

/* A trace.dat option and a perf.data feature that hold the text of formats/statement.h. */
#define TRACEDAT_OPTION_KWORK_STATEMENT 0x4b58
#define PERF_FEATURE_KWORK_STATEMENT 251

/* A perf.data feature: a u64 plain size, then one zstd frame of /proc/kallsyms text. */
#define PERF_FEATURE_KWORK_KALLSYMS 250

/* What keeps this process from tracing, so that a message can name a cure that works. */
#pragma once

#include "base/error.h"

/* Whether the capabilities that perf events need here are in effect. */
bool privilege_allows_perf(void);
/* Says how to get those capabilities. */
int privilege_explain_perf(struct error *err);
/* Explains the errno of an attempt to @verb a @folder of tracefs, or gives 0 if it cannot. */
int privilege_explain_tracefs(const char *verb, const char *folder, struct error *err);
/* How to get the capabilities that BPF programs need, or NULL if they are in effect. */
const char *privilege_cure_for_bpf(void);
/* How to see the addresses in /proc/kallsyms, where kernel.kptr_restrict is @restriction. */
const char *privilege_cure_for_symbols(int64_t restriction);

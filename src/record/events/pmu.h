/* Performance monitoring units, as sysfs describes them. */
#pragma once

#include "record/host/system.h"

struct pmu {
	const char *name;
	const char *folder;
	uint32_t type;
	bool is_core;		     /* it counts what CPUs do: `cycles` and its kin go here */
	bool is_uncore;		     /* it counts for a package or device, never for a task */
	const struct cpu_list *cpus; /* where its events are opened; NULL for any CPU */
	name_list events;
};

/* Zeroed, nothing is loaded yet. */
struct pmu_list {
	ARRAY(struct pmu) pmus;
	size_t core_count; /* above 1 on a hybrid machine */
	bool loaded;
	struct arena arena;
};

/* Reads the PMUs from sysfs. Later calls do nothing. */
int pmus_load(struct pmu_list *list, const char *sysfs, struct error *err);
void pmus_free(struct pmu_list *list);

/* A PMU answers to its own name and to its family's: "uncore_imc" and "imc" for uncore_imc_0. */
bool pmu_is_called(const struct pmu *pmu, const char *name);
/* The PMU's spelling of a named event, or NULL. */
const char *pmu_find_event(const struct pmu *pmu, const char *name);
/* Puts @value in the bits of @attr that the PMU's format gives to @term. */
int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value,
		 struct perf_event_attr *attr, struct error *err);

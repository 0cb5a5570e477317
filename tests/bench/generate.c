/*
 * generate EVENTS CPUS: a script for tests/mktrace, of a machine that is busy with network
 * softirqs. As perf record does, it writes each CPU's events of a round side by side.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/parse.h"

#define EVENTS_PER_DUMP 3000
#define MEAN_STEP_NS 4000
#define TASKS_PER_CPU 4
#define FIRST_TID 1000
#define FUNCTIONS 8
#define FUNCTION_ADDRESS(n) (0xffffffff81000000ULL + 0x100ULL * (n))

struct simulated_cpu {
	int number, tid;
	int64_t time;
};

static int64_t events_left;

static unsigned roll(unsigned sides)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (unsigned)(state >> 33) % sides;
}

static void start_event(struct simulated_cpu *cpu, const char *name)
{
	cpu->time += 1 + roll(2 * MEAN_STEP_NS);
	events_left--;
	printf("\n%lld cpu=%d %s", (long long)cpu->time, cpu->number, name);
}

static void put_softirq(struct simulated_cpu *cpu, bool from_irq)
{
	static const char *const events[] = { "softirq_raise", "softirq_entry", "softirq_exit" };
	unsigned vector = roll(4) ? 3 : roll(10), irq = 24 + roll(2);

	if (from_irq) {
		start_event(cpu, "irq_handler_entry");
		printf(" irq=%u name=eth%u", irq, irq - 24);
		start_event(cpu, "irq_handler_exit");
		printf(" irq=%u ret=1", irq);
	}
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		start_event(cpu, events[i]);
		printf(" vec=%u", vector);
	}
}

static void put_switch(struct simulated_cpu *cpu)
{
	int own = FIRST_TID + cpu->number * TASKS_PER_CPU;
	int next = own + (cpu->tid + 1 + (int)roll(TASKS_PER_CPU - 1)) % TASKS_PER_CPU;

	start_event(cpu, "sched_wakeup");
	printf(" pid=%d comm=task%d prio=120 target_cpu=%d", next, next % 100, cpu->number);
	start_event(cpu, "sched_switch");
	printf(" prev_pid=%d prev_comm=task%d prev_prio=120 prev_state=1 next_pid=%d "
	       "next_comm=task%d "
	       "next_prio=120",
	       cpu->tid, cpu->tid % 100, next, next % 100);
	cpu->tid = next;
}

static void put_work(struct simulated_cpu *cpu)
{
	static const char *const events[] = { "workqueue_activate_work", "workqueue_execute_start",
					      "workqueue_execute_end" };
	unsigned function = roll(FUNCTIONS);

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		start_event(cpu, events[i]);
		printf(" work=%d", 0x1000 + cpu->number * 64);
		if (i)
			printf(" function=0x%llx", FUNCTION_ADDRESS(function));
	}
}

static void put_dump(struct simulated_cpu *cpu, int64_t until)
{
	while (cpu->time < until && events_left > 0) {
		unsigned dice = roll(100);

		if (dice < 66)
			put_softirq(cpu, dice < 3);
		else if (dice < 98)
			put_switch(cpu);
		else
			put_work(cpu);
	}
}

int main(int argc, char **argv)
{
	int64_t cpu_count;

	if (argc != 3 || !parse_integer(argv[1], &events_left) ||
	    !parse_integer(argv[2], &cpu_count) || cpu_count < 1 || cpu_count > LIMIT_CPUS) {
		fputs("usage: generate EVENTS CPUS\n", stderr);
		return 2;
	}

	struct simulated_cpu *cpus = calloc((size_t)cpu_count, sizeof(*cpus));

	if (!cpus)
		return 1;
	for (unsigned i = 0; i <= FUNCTIONS; i++)
		printf("symbol 0x%llx work%u\n", FUNCTION_ADDRESS(i), i);
	for (int64_t until = NS_PER_SECOND; events_left > 0; printf("\nround")) {
		int64_t start = until;

		until += (int64_t)EVENTS_PER_DUMP * MEAN_STEP_NS;
		for (int i = 0; i < cpu_count; i++) {
			cpus[i].number = i;
			cpus[i].time = MAX(cpus[i].time, start);
			put_dump(&cpus[i], until);
		}
	}
	putchar('\n');
	free(cpus);
	return fflush(stdout) != 0;
}

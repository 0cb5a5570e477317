/* Hands each statement to its writer, and writes what concerns the machine and not its tasks. */
#include "base/util.h"
#include "convert/pftrace/writers.h"

enum {
	SYSTEM_UTSNAME = 1,
	UTSNAME_SYSTEM = 1,
	UTSNAME_RELEASE = 3,
	UTSNAME_MACHINE = 4,

	SNAPSHOT_CLOCK = 1,
	CLOCK_ID = 1,
	CLOCK_TIME = 2,
	CLOCK_OF_WALL = 1,
	CLOCK_OF_BOOT = 6, /* Perfetto takes every time to be on this one. */
};

#define LEAVES_IDLE_STATE UINT32_MAX

static void put_clock(struct buffer *out, int id, int64_t time)
{
	size_t clock = proto_begin(out, SNAPSHOT_CLOCK);

	proto_integer(out, CLOCK_ID, id);
	proto_integer(out, CLOCK_TIME, time);
	proto_end(out, clock);
}

static int write_system(struct pftrace *trace, sqlite3_stmt *row, struct error *err)
{
	enum {
		RELEASE = 1,
		MACHINE,
		FIRST_TIME,
		FIRST_WALL_TIME
	};
	struct buffer *out = packet_begin(&trace->packets, PACKET_SYSTEM_INFO, NO_VALUE);
	size_t utsname = proto_begin(out, SYSTEM_UTSNAME);

	proto_text(out, UTSNAME_SYSTEM, "Linux");
	proto_text(out, UTSNAME_RELEASE, sql_text(row, RELEASE));
	proto_text(out, UTSNAME_MACHINE, sql_text(row, MACHINE));
	proto_end(out, utsname);
	packet_end(&trace->packets);
	if (sql_integer(row, FIRST_WALL_TIME) > 0) {
		out = packet_begin(&trace->packets, PACKET_CLOCK_SNAPSHOT, NO_VALUE);
		put_clock(out, CLOCK_OF_BOOT, sql_integer(row, FIRST_TIME));
		put_clock(out, CLOCK_OF_WALL, sql_integer(row, FIRST_WALL_TIME));
		packet_end(&trace->packets);
	}
	return MIN(sql_step(row, err), 0);
}

static int write_losses(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	int status;

	do
		ftrace_put_loss(&trace->packets, sql_integer(rows, 1));
	while ((status = pftrace_step(trace, rows, err)) > 0);
	return status;
}

static void put_cpu_level(struct pftrace *trace, enum ftrace_event event, int64_t cpu, int64_t time,
			  int64_t level)
{
	struct buffer *out = ftrace_begin(&trace->packets, event, cpu, time, 0);

	proto_integer(out, 1, level);
	proto_integer(out, 2, cpu);
	ftrace_end(&trace->packets);
}

static int write_idle_states(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	enum {
		CPU = 1,
		START,
		END,
		STATE
	};
	int status;

	do {
		put_cpu_level(trace, FTRACE_CPU_IDLE, sql_integer(rows, CPU),
			      sql_integer(rows, START), sql_integer(rows, STATE));
		put_cpu_level(trace, FTRACE_CPU_IDLE, sql_integer(rows, CPU),
			      sql_integer(rows, END), LEAVES_IDLE_STATE);
	} while ((status = pftrace_step(trace, rows, err)) > 0);
	return status;
}

static int write_frequencies(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	enum {
		CPU = 1,
		TIME,
		KILOHERTZ
	};
	int status;

	do
		put_cpu_level(trace, FTRACE_CPU_FREQUENCY, sql_integer(rows, CPU),
			      sql_integer(rows, TIME), sql_integer(rows, KILOHERTZ));
	while ((status = pftrace_step(trace, rows, err)) > 0);
	return status;
}

static const struct {
	const char *kind;
	pftrace_writer *write;
} writers[] = {
	{ "system", write_system },
	{ "loss", write_losses },
	{ "idle state", write_idle_states },
	{ "frequency", write_frequencies },
	{ "task", pftrace_write_tasks },
	{ "holder", pftrace_write_holders },
	{ "wakeup", pftrace_write_wakeups },
	{ "wait site", pftrace_write_wait_sites },
	{ "irq", pftrace_write_irqs },
	{ "softirq", pftrace_write_softirqs },
	{ "work", pftrace_write_work },
	{ "slice", pftrace_write_slices },
	{ "counter", pftrace_write_counters },
};

int pftrace_write(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	int status = sql_step(rows, err);

	if (status <= 0)
		return status;
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		if (!strcmp(writers[i].kind, sql_text(rows, 0))) {
			status = writers[i].write(trace, rows, err);
			packets_end_bundle(&trace->packets);
			return status;
		}
	}
	return error_set(err, "Perfetto has no rows of the kind '%s'", sql_text(rows, 0));
}

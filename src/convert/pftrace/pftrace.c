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

static void put_system(struct pftrace *trace, sqlite3_stmt *row)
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
}

static void put_loss(struct pftrace *trace, sqlite3_stmt *row)
{
	ftrace_put_loss(&trace->packets, sql_integer(row, 1));
}

static void put_cpu_level(struct pftrace *trace, enum ftrace_event event, int64_t cpu, int64_t time,
			  int64_t level)
{
	struct buffer *out = ftrace_begin(&trace->packets, event, cpu, time, 0);

	proto_integer(out, 1, level);
	proto_integer(out, 2, cpu);
	ftrace_end(&trace->packets);
}

static void put_idle_state(struct pftrace *trace, sqlite3_stmt *row)
{
	enum {
		CPU = 1,
		START,
		END,
		STATE
	};

	put_cpu_level(trace, FTRACE_CPU_IDLE, sql_integer(row, CPU), sql_integer(row, START),
		      sql_integer(row, STATE));
	put_cpu_level(trace, FTRACE_CPU_IDLE, sql_integer(row, CPU), sql_integer(row, END),
		      LEAVES_IDLE_STATE);
}

static void put_frequency(struct pftrace *trace, sqlite3_stmt *row)
{
	enum {
		CPU = 1,
		TIME,
		KILOHERTZ
	};

	put_cpu_level(trace, FTRACE_CPU_FREQUENCY, sql_integer(row, CPU), sql_integer(row, TIME),
		      sql_integer(row, KILOHERTZ));
}

/* Each kind has one of the two functions. */
static const struct {
	const char *kind;
	pftrace_row_writer *put;
	pftrace_writer *write;
} writers[] = {
	{ "system", .put = put_system },
	{ "loss", .put = put_loss },
	{ "idle state", .put = put_idle_state },
	{ "frequency", .put = put_frequency },
	{ "task", .put = pftrace_put_task },
	{ "holder", .write = pftrace_write_holders },
	{ "wakeup", .put = pftrace_put_wakeup },
	{ "wait site", .put = pftrace_put_wait_site },
	{ "irq", .write = pftrace_write_irqs },
	{ "softirq", .write = pftrace_write_softirqs },
	{ "work", .write = pftrace_write_work },
	{ "slice", .write = pftrace_write_slices },
	{ "counter", .write = pftrace_write_counters },
};

static int put_each_row(struct pftrace *trace, pftrace_row_writer *put, sqlite3_stmt *rows,
			struct error *err)
{
	int status;

	do
		put(trace, rows);
	while ((status = pftrace_step(trace, rows, err)) > 0);
	return status;
}

int pftrace_write(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	int status = sql_step(rows, err);

	if (status <= 0)
		return status;
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		if (!strcmp(writers[i].kind, sql_text(rows, 0))) {
			status = writers[i].put ? put_each_row(trace, writers[i].put, rows, err)
						: writers[i].write(trace, rows, err);
			packets_end_bundle(&trace->packets);
			return status;
		}
	}
	return error_set(err, "Perfetto has no rows of the kind '%s'", sql_text(rows, 0));
}

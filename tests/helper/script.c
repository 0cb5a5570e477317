/* The lines of a script that both file formats share. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/containers/map.h"
#include "base/files/file.h"
#include "base/limits.h"
#include "formats/statement.h"
#include "tests/helper/mktrace.h"

struct buffer statement;
static int32_t running[LIMIT_CPUS];
static struct map tgids; /* by tid, from the comm lines; each value is the tgid plus 1 */

static uint64_t peek_number(struct words words, const char *key)
{
	for (size_t i = 0; i < words.count; i++)
		if (words.items[i].key && !strcmp(words.items[i].key, key))
			return to_number(words.items[i].value);
	return 0;
}

static void read_context(struct timed_line *line)
{
	uint64_t cpu = take_number(line->context, "cpu", LIMIT_CPUS);

	if (cpu >= LIMIT_CPUS)
		die("the event needs cpu=N before its name, with N below %d", LIMIT_CPUS);
	line->cpu = cpu;
	settings.cpus = MAX(settings.cpus, line->cpu + 1);
	line->tid = running[cpu];
	if (line->format && !strcmp(line->format->name, "sched_switch")) {
		line->tid = (int32_t)peek_number(line->fields, "prev_pid");
		running[cpu] = (int32_t)peek_number(line->fields, "next_pid");
	}
	line->tid = (int32_t)take_number(line->context, "tid", line->tid);

	uintptr_t known = (uintptr_t)map_get(&tgids, (uint32_t)line->tid);

	line->tgid = (int32_t)take_number(line->context, "tgid",
					  known ? known - 1 : (uint32_t)line->tid);
	line->flags = take_number(line->context, "flags", 0);
	line->instance = take_text(line->context, "instance");
	to_numbers(take_text(line->context, "stack"), &line->stack);
}

static void run_timed(const struct target *target, const char *time, struct words words)
{
	static struct timed_line line;
	const struct word *name = take_next(words, "the event's name");
	size_t before = (size_t)(name - words.items);

	line.time = to_number(time);
	line.name = name->value;
	line.context = (struct words){ words.items, before };
	line.fields = (struct words){ words.items + before + 1, words.count - before - 1 };
	line.format = find_format(line.name);
	read_context(&line);
	if (line.format) {
		line.format->wanted = true;
		line.payload.swap = abi_buffer(&settings.abi).swap;
		fill_payload(&line.payload, line.format, line.flags, line.tid, line.fields);
	}
	if (!strcmp(line.name, "offline") || !strcmp(line.name, "online"))
		statement_put_offline(&statement, (int32_t)line.cpu, (int64_t)line.time,
				      !strcmp(line.name, "offline"));
	else if (!target->timed(&line))
		die("this file format has no event '%s'", line.name);
}

static void run_comm(const struct target *target, struct words words)
{
	int32_t tid = (int32_t)to_number(take_next(words, "the tid")->value);
	const char *name = take_next(words, "the name")->value, *given = take_text(words, "tgid");
	int32_t tgid = given ? (int32_t)to_number(given) : tid;

	if (tgid >= 0)
		map_put(&tgids, (uint32_t)tid, (void *)((uintptr_t)tgid + 1));
	target->comm(tid, tgid, given, name);
}

static void run_symbol(struct tracing_metadata *meta, struct words words)
{
	uint64_t address = to_number(take_next(words, "the address")->value);
	const char *name = take_next(words, "the name")->value, *module = take_next_if_any(words);

	buffer_printf(&meta->kallsyms, "%0*" PRIx64 " t %s", settings.abi.long_size * 2, address,
		      name);
	if (module)
		buffer_printf(&meta->kallsyms, "\t[%s]", module);
	buffer_put_text(&meta->kallsyms, "\n");
}

static void run_printk(struct tracing_metadata *meta, struct words words)
{
	uint64_t address = to_number(take_next(words, "the address")->value);

	buffer_printf(&meta->printk_formats, "0x%" PRIx64 " : \"%s\"\n", address,
		      take_next(words, "the text")->value);
}

static void run_format(struct words words)
{
	const char *system = take_next(words, "the system")->value;
	struct buffer text = { 0 };

	must(read_path(take_next(words, "the file")->value, LIMIT_SECTION_SIZE, &text, &failure));
	add_format(&settings.abi, system, text)->wanted = true;
}

static void run_enable(const struct target *target, struct words words)
{
	for (const char *name; (name = take_next_if_any(words));) {
		struct format *format = find_format(name);

		if (!format)
			die("unknown event '%s'", name);
		format->wanted = true;
		target->enable(format);
	}
}

static void run_cover(struct words words)
{
	static struct cpu_list cpus;
	static number_list tids;
	const char *cpu_text = take_text(words, "cpus"), *tasks = take_text(words, "tasks");
	struct stated_cover cover = { .cpus = cpu_text ? &cpus : NULL,
				      .follows_children = take_flag(words, "children") };

	if (cpu_text && !parse_cpu_list(cpu_text, &cpus))
		die("'%s' is no list of CPUs", cpu_text);
	if (tasks && strcmp(tasks, "all") != 0 && strcmp(tasks, "some") != 0)
		die("tasks= takes all or some");
	if (tasks)
		cover.tasks = *tasks == 'a' ? TASKS_ALL : TASKS_SOME;
	to_numbers(take_text(words, "tids"), &tids);
	for (size_t i = 0; i < tids.count; i++)
		*array_push(&cover.tids) = (int32_t)tids.items[i];
	statement_put_cover(&statement, &cover);
	free(cover.tids.items);
}

static void run_state(struct words words)
{
	for (const char *word; (word = take_next_if_any(words));)
		buffer_printf(&statement, "%s ", word);
	if (statement.size)
		statement.data[statement.size - 1] = '\n';
}

static void run_line(const struct target *target, struct tracing_metadata *meta, struct words words)
{
	const char *first = take_next(words, "a time or a command")->value;

	if (*first == '-' || (*first >= '0' && *first <= '9'))
		run_timed(target, first, words);
	else if (!strcmp(first, "comm"))
		run_comm(target, words);
	else if (!strcmp(first, "cover"))
		run_cover(words);
	else if (!strcmp(first, "state"))
		run_state(words);
	else if (!strcmp(first, "symbol"))
		run_symbol(meta, words);
	else if (!strcmp(first, "printk"))
		run_printk(meta, words);
	else if (!strcmp(first, "format"))
		run_format(words);
	else if (!strcmp(first, "enable"))
		run_enable(target, words);
	else if (!target->directive(first, words))
		die("this file format has no command '%s'", first);
	expect_all_taken(words);
}

void run_script(FILE *script, const struct target *target, struct tracing_metadata *meta)
{
	char *line = NULL;
	size_t capacity = 0;

	for (line_number = 1; getline(&line, &capacity, script) >= 0; line_number++) {
		struct words words = split_words(line);

		if (words.count)
			run_line(target, meta, words);
	}
	line_number = 0;
	free(line);
}

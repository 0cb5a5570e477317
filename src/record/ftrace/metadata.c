#include "config.h"

#include "record/ftrace/metadata.h"

#include <sys/utsname.h>

#include "formats/tracedat/write.h"
#include "record/host/symbols.h"

static int journal_section(struct recording *recording, const struct tracing_metadata *meta,
			   enum tracedat_option section, struct codec *codec, struct error *err)
{
	SCOPED(buffer_free) struct buffer plain = { 0 };
	SCOPED(buffer_free) struct buffer block = { 0 };

	tracing_put_section(&plain, meta, section);
	if (tracedat_pack_block(codec, plain.data, plain.size, &block, err) < 0)
		return -1;
	return journal_add_buffer(recording->journal, JOURNAL_FTRACE_SECTION, section, &block, err);
}

static int journal_option(struct recording *recording, uint32_t key, const char *text,
			  struct error *err)
{
	return journal_add(recording->journal, JOURNAL_FTRACE_OPTION, key, text, strlen(text) + 1,
			   err);
}

static int journal_origin(struct recording *recording, struct error *err)
{
	SCOPED(buffer_free) struct buffer machine = { 0 };
	struct utsname name;

	uname(&name);
	buffer_printf(&machine, "%s %s %s %s", name.sysname, name.nodename, name.release,
		      name.machine);
	if (journal_option(recording, TRACEDAT_OPTION_UNAME, buffer_text(&machine), err) < 0)
		return -1;
	return journal_option(recording, TRACEDAT_OPTION_VERSION, "kwork-record " PACKAGE_VERSION,
			      err);
}

static int read_formats(const struct recording *recording, const struct instance *instance,
			struct tracing_metadata *meta, struct error *err)
{
	/* These reach an instance without being enabled: -g's stacks and trace_marker's text. */
	static const char *const own_events[] = { "ftrace:kernel_stack", MARKER_EVENT };
	const struct tracepoints *tracepoints = &recording->plan->tracepoints;
	struct error absent;

	for (size_t i = 0; i < ARRAY_SIZE(own_events); i++)
		tracepoint_add_format(tracepoints, own_events[i], meta, &absent);
	if (tracepoints_add_headers(tracepoints, instance->folder, meta, err) < 0)
		return -1;
	meta->abi = parse_header_page(buffer_text(&meta->header_page));
	if (!meta->abi.long_size)
		return error_set(err, "this kernel's events/header_page is not understood: give "
				      "--backend perf");
	return plan_add_formats(recording->plan, meta, err);
}

int ftrace_journal_begin(struct recording *recording, const struct instance *instance,
			 uint32_t cpus, struct codec *codec, struct trace_abi *abi,
			 struct padding *padding, struct error *err)
{
	static const enum tracedat_option sections[] = {
		TRACEDAT_OPTION_HEADER_INFO,
		TRACEDAT_OPTION_FTRACE_EVENTS,
		TRACEDAT_OPTION_EVENT_FORMATS,
		TRACEDAT_OPTION_PRINTK,
	};
	const char *clock = recording->options->clock;
	SCOPED(tracing_metadata_free) struct tracing_metadata meta = { 0 };

	if (read_formats(recording, instance, &meta, err) < 0)
		return -1;
	*abi = meta.abi;
	padding_learn(padding, &meta);
	journal_begin(recording->journal,
		      &(struct journal_header){ JOURNAL_OF_FTRACE, *abi, codec->kind });
	if (journal_add(recording->journal, JOURNAL_FTRACE_CLOCK, cpus, clock, strlen(clock) + 1,
			err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (journal_section(recording, &meta, sections[i], codec, err) < 0)
			return -1;
	return journal_origin(recording, err);
}

int ftrace_journal_symbols(struct recording *recording, const struct trace_abi *abi,
			   struct codec *codec, struct error *err)
{
	SCOPED(tracing_metadata_free) struct tracing_metadata meta = { .abi = *abi };

	symbols_read(&meta.kallsyms, plan_names_data(recording->plan));
	if (!meta.kallsyms.size)
		return 0;
	return journal_section(recording, &meta, TRACEDAT_OPTION_KALLSYMS, codec, err);
}

int ftrace_journal_statistics(struct recording *recording, const struct instance *instance, int cpu,
			      struct error *err)
{
	SCOPED(arena_free) struct arena scratch = { 0 };
	const char *statistics = instance_statistics(instance, cpu, &scratch, err);

	if (!statistics)
		return -1;
	recording->events += number_after(statistics, "\nread events:");
	*(recording->options->ring_size ? &recording->overwritten : &recording->lost) +=
		number_after(statistics, "\noverrun:");
	recording->lost += number_after(statistics, "\ncommit overrun:") +
			   number_after(statistics, "\ndropped events:");
	return journal_option(recording, JOURNAL_OPTION_KEY(TRACEDAT_OPTION_CPUSTAT, cpu),
			      arena_printf(&scratch, "CPU: %d\n%s\n", cpu, statistics), err);
}

#include "config.h"

#include "record/ftrace/metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "formats/tracedat/write.h"
#include "record/host/symbols.h"

static uint64_t number_after(const char *text, const char *label)
{
	const char *at = text ? strstr(text, label) : NULL;

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* The kernel's long may be wider than ours, and its sub-buffers larger than a page. */
static int learn_layout(struct tracing_metadata *meta, struct error *err)
{
	const char *text = buffer_text(&meta->header_page);
	const char *commit = strstr(text, " commit;"), *data = strstr(text, " data;");

	meta->abi = (struct trace_abi){
		.big_endian = HOST_BIG_ENDIAN,
		.long_size = (uint8_t)number_after(commit, "size:"),
		.page_size =
			(uint32_t)(number_after(data, "offset:") + number_after(data, "size:")),
	};
	if ((meta->abi.long_size != 4 && meta->abi.long_size != 8) || !meta->abi.page_size)
		return error_set(err, "this kernel's events/header_page is not understood: give "
				      "--backend perf");
	return 0;
}

static int journal_section(struct recording *recording, const struct tracing_metadata *meta,
			   enum tracedat_option section, struct codec *codec, struct error *err)
{
	struct buffer plain = { 0 }, block = { 0 };
	int status = 0;

	tracing_put_section(&plain, meta, section);
	if (buffer_check(&plain, err) < 0 ||
	    tracedat_pack_block(codec, plain.data, plain.size, &block, err) < 0 ||
	    journal_add_buffer(recording->journal, JOURNAL_FTRACE_SECTION, section, &block, err) <
		    0)
		status = -1;
	buffer_free(&plain);
	buffer_free(&block);
	return status;
}

/* Frees @text. */
static int journal_option(struct recording *recording, uint32_t key, struct buffer *text,
			  struct error *err)
{
	buffer_put(text, "", 1);

	int status = journal_add_buffer(recording->journal, JOURNAL_FTRACE_OPTION, key, text, err);

	buffer_free(text);
	return status;
}

static int journal_origin(struct recording *recording, struct error *err)
{
	struct buffer machine = { 0 }, version = { 0 };
	struct utsname name;

	if (uname(&name) < 0)
		return error_errno(err, "uname");
	buffer_printf(&machine, "%s %s %s %s", name.sysname, name.nodename, name.release,
		      name.machine);
	if (journal_option(recording, TRACEDAT_OPTION_UNAME, &machine, err) < 0)
		return -1;
	buffer_put_text(&version, "kwork-record " PACKAGE_VERSION);
	return journal_option(recording, TRACEDAT_OPTION_VERSION, &version, err);
}

static int read_formats(const struct recording *recording, const struct instance *instance,
			struct tracing_metadata *meta, struct error *err)
{
	/* These reach an instance without being enabled: -g's stacks and trace_marker's text. */
	static const char *const own_events[] = { "ftrace:kernel_stack", "ftrace:print" };
	const struct tracepoints *tracepoints = &recording->plan->tracepoints;
	struct error absent;

	for (size_t i = 0; i < ARRAY_SIZE(own_events); i++)
		tracepoint_add_format(tracepoints, own_events[i], meta, &absent);
	if (tracepoints_add_headers(tracepoints, instance->folder, meta, err) < 0 ||
	    learn_layout(meta, err) < 0)
		return -1;
	return plan_add_formats(recording->plan, meta, err);
}

int ftrace_journal_begin(struct recording *recording, const struct instance *instance,
			 uint32_t cpus, struct codec *codec, struct trace_abi *abi,
			 struct error *err)
{
	static const enum tracedat_option sections[] = {
		TRACEDAT_OPTION_HEADER_INFO,
		TRACEDAT_OPTION_FTRACE_EVENTS,
		TRACEDAT_OPTION_EVENT_FORMATS,
		TRACEDAT_OPTION_PRINTK,
	};
	const char *clock = recording->options->clock;
	struct tracing_metadata meta = { 0 };
	int status = read_formats(recording, instance, &meta, err);

	*abi = meta.abi;
	if (status == 0) {
		journal_begin(recording->journal,
			      &(struct journal_header){ JOURNAL_OF_FTRACE, *abi, codec->kind });
		status = journal_add(recording->journal, JOURNAL_FTRACE_CLOCK, cpus, clock,
				     strlen(clock) + 1, err);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections) && status == 0; i++)
		status = journal_section(recording, &meta, sections[i], codec, err);
	tracing_metadata_free(&meta);
	return status < 0 ? -1 : journal_origin(recording, err);
}

int ftrace_journal_symbols(struct recording *recording, const struct trace_abi *abi,
			   struct codec *codec, struct error *err)
{
	struct tracing_metadata meta = { .abi = *abi };
	int status = symbols_read(&meta.kallsyms, err);

	if (status == 0 && meta.kallsyms.size)
		status = journal_section(recording, &meta, TRACEDAT_OPTION_KALLSYMS, codec, err);
	tracing_metadata_free(&meta);
	return status;
}

int ftrace_journal_statistics(struct recording *recording, const struct instance *instance, int cpu,
			      struct error *err)
{
	struct arena scratch = { 0 };
	const char *statistics =
		read_text(&scratch, "%s/per_cpu/cpu%d/stats", instance->folder, cpu);
	struct buffer text = { 0 };

	if (!statistics)
		return error_errno(err, "%s/per_cpu/cpu%d/stats", instance->folder, cpu);
	recording->events += number_after(statistics, "\nread events:");
	*(recording->options->ring_size ? &recording->overwritten : &recording->lost) +=
		number_after(statistics, "\noverrun:");
	recording->lost += number_after(statistics, "\ncommit overrun:") +
			   number_after(statistics, "\ndropped events:");
	buffer_printf(&text, "CPU: %d\n%s\n", cpu, statistics);
	arena_free(&scratch);
	return journal_option(recording, JOURNAL_OPTION_KEY(TRACEDAT_OPTION_CPUSTAT, cpu), &text,
			      err);
}

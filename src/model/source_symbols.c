#include "model/source_symbols.h"

int sources_load_symbols(const struct model *model, struct trace *trace,
			 const struct symbol_options *options, struct symtab *table,
			 struct error *warning, struct error *err)
{
	SCOPED(scoped_free) ARRAY(uint64_t) functions = { 0 };

	if (options->kallsyms && !table->text.size &&
	    input_read_whole(options->kallsyms, &table->text, err) < 0)
		return -1;
	if (!options->kallsyms && !options->vmlinux && !table->is_parsed &&
	    trace_read_kallsyms(trace, &table->text, err) < 0)
		return -1;
	for (size_t i = 0; i < model->sources.all.count; i++) {
		const struct source *source = model->sources.all.items[i];

		if (source->address && !source->name)
			*array_push(&functions) = source->address;
	}

	const struct trace_info *info = &trace->info;
	struct traced_kernel kernel = {
		info->kernel,	     info->kernel_build_id,
		info->kernel_anchor, info->kernel_anchor_address,
		functions.items,     functions.count,
	};

	return kernel_symbols_load(table, &kernel, options, warning, err);
}

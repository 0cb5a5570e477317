/*
 * A binary trace has an exit's code, and the print format that turns it into the kernel's words. A
 * text has only words, which may be those of trace-cmd's plugin, or with -R only the code. So the
 * name is cut from the printed event, and our own tables give whichever of the two is missing.
 *
 *   printed by       text                                   name     code
 *   x86              vcpu 0 reason PF excp rip 0x1000 ...   PF excp  78
 *   the plugin       reason EXIT_NPF rip 0x1000 ...         npf      1024
 *   arm64            TRAP: HSR_EC: 0x0016 (HVC64), PC: ...  HVC64    22
 *   arm64            IRQ: HSR_EC: 0x0000 (UNKNOWN), PC: ... IRQ      0
 *   powerpc          VCPU 0: trap=SYSCALL pc=0x1000 ...     SYSCALL  3072
 */
#include "model/classes/kvm_reasons.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/parse.h"
#include "catalog/name_table.h"
#include "event/print/format.h"
#include "model/spans/span_fact.h"

#define ISA_VMX 1
#define ISA_SVM 2
/* The upper bits of VMX's reason are flags. */
#define VMX_CODE_MASK 0xffff
#define ARM64_TRAP 2

/* These are the kinds of exit that arm64 has besides traps. */
static const char arm64_exit_names[] = "0,IRQ,SERROR,";

struct reason {
	char name[TABLE_NAME_SIZE]; /* empty if unknown */
	int64_t code;		    /* or NO_VALUE */
	const char *table;	    /* or NULL */
};

/* Copies what stands between @before and @after, if @text has both. */
static bool cut_name(struct reason *reason, const char *text, const char *before, const char *after)
{
	const char *start = strstr(text, before);
	const char *end = start ? strstr(start += strlen(before), after) : NULL;

	if (end)
		snprintf(reason->name, sizeof(reason->name), "%.*s", (int)(end - start), start);
	return end;
}

/* VMX's flags follow its reason, as in INVALID_STATE FAILED_VMENTRY. SVM's names have blanks. */
static void cut_vmx_flags(char *name)
{
	char *blank = strchr(name, ' ');

	if (!blank)
		return;
	*blank = '\0';
	if (name_table_number(vmx_exit_names, name) == NO_VALUE)
		*blank = ' ';
}

static void read_x86_name(struct kvm_reasons *reasons, struct reason *reason)
{
	const char *name = reason->name;
	int64_t code = NO_VALUE;

	cut_vmx_flags(reason->name);
	if (!strncmp(name, "EXIT_", strlen("EXIT_")))
		code = name_table_number(svm_exit_macros, name + strlen("EXIT_"));
	if (code != NO_VALUE || name_table_number(svm_exit_names, name) != NO_VALUE)
		reasons->x86_names = svm_exit_names;
	else if (name_table_number(vmx_exit_names, name) != NO_VALUE)
		reasons->x86_names = vmx_exit_names;
	else if (!strncmp(name, "UNKNOWN (", strlen("UNKNOWN (")))
		code = strtoll(name + strlen("UNKNOWN ("), NULL, 10);
	if (code != NO_VALUE)
		*reason = (struct reason){ .code = code };
	reason->table = reason->table ?: reasons->x86_names;
}

static void read_arm64_name(struct reason *reason, const char *text, const char *class)
{
	const char *kind = class;

	while (kind > text && kind[-1] != ' ' && kind[-1] != '>')
		kind--;
	if (strncmp(kind, "TRAP:", strlen("TRAP:")) != 0) {
		cut_name(reason, kind, "", ":");
		reason->table = arm64_exit_names;
		return;
	}
	reason->code = strtoll(class + strlen(": HSR_EC: "), NULL, 16);
	reason->table = arm64_trap_names;
	cut_name(reason, class, "(", ")");
}

static void read_name(struct kvm_reasons *reasons, struct reason *reason, const char *text)
{
	const char *class = strstr(text, ": HSR_EC: ");

	if (class)
		read_arm64_name(reason, text, class);
	else if (cut_name(reason, text, "reason ", " rip "))
		read_x86_name(reasons, reason);
	else if (cut_name(reason, text, ": trap=", " pc="))
		reason->table = powerpc_trap_names;
	else
		cut_name(reason, text, "SCAUSE:", ",");
	/* The kernel prints the code of a reason that it has no name for. */
	if (isdigit((unsigned char)*reason->name)) {
		if (reason->code == NO_VALUE)
			reason->code = (int64_t)strtoull(reason->name, NULL, 0);
		*reason->name = '\0';
	}
}

static int64_t integer_of(const struct event *event, const char *field)
{
	return field_integer(event_type_field(event->type, field, FIELD_INTEGER), event);
}

static struct reason read_code(const struct event *event)
{
	int64_t isa = integer_of(event, "isa"), code = integer_of(event, "exit_reason");

	if (code != NO_VALUE && isa == ISA_VMX)
		return (struct reason){ .code = code & VMX_CODE_MASK, .table = vmx_exit_names };
	if (code != NO_VALUE)
		return (struct reason){ .code = code,
					.table = isa == ISA_SVM ? svm_exit_names : NULL };
	if ((code = integer_of(event, "trap")) != NO_VALUE)
		return (struct reason){ .code = code, .table = powerpc_trap_names };
	if ((code = integer_of(event, "ret")) == ARM64_TRAP)
		return (struct reason){ .code = integer_of(event, "esr_ec"),
					.table = arm64_trap_names };
	if (code != NO_VALUE)
		return (struct reason){ .code = code, .table = arm64_exit_names };
	return (struct reason){ .code = integer_of(event, "scause") };
}

static const char *no_symbol(void *context, uint64_t address, uint64_t *offset)
{
	(void)context, (void)address;
	*offset = 0;
	return NULL;
}

static const char *no_string(void *context, uint64_t address)
{
	(void)context, (void)address;
	return NULL;
}

static void print_event(const struct event *event, struct buffer *out)
{
	static const struct print_kernel kernel = { sizeof(int64_t), .find_symbol = no_symbol,
						    .find_string = no_string };
	const struct event_type *type = event->type;
	SCOPED(arena_free) struct arena arena = { 0 };
	struct print_value *values = arena_alloc(&arena, type->field_count * sizeof(*values));

	for (uint32_t i = 0; i < type->field_count; i++)
		if (type->fields[i].kind == FIELD_INTEGER)
			values[i] = (struct print_value){ true, .integer = field_integer(
									&type->fields[i], event) };
	print_format_put(print_format_compile(type->print_format, type->fields, type->field_count,
					      &kernel, &arena),
			 values, out);
}

static struct source *source_of(struct reason *reason, struct model *model,
				const struct work_class *class)
{
	if (reason->code == NO_VALUE)
		reason->code = name_table_number(reason->table, reason->name);
	else if (!*reason->name && !name_table_name(reason->table, reason->code, reason->name))
		snprintf(reason->name, sizeof(reason->name), "0x%llx",
			 (unsigned long long)reason->code);
	return span_fact_source(model, class, *reason->name ? reason->name : NULL, reason->code, 0);
}

int64_t kvm_reason_source(struct kvm_reasons *reasons, struct model *model,
			  const struct work_class *class, const struct event *event)
{
	struct reason reason = read_code(event);
	uint64_t key = (uint64_t)reason.code ^ (uint64_t)(uintptr_t)reason.table << 32;
	struct source *source = reason.code == NO_VALUE ? NULL : map_get(&reasons->by_code, key);

	if (likely(source))
		return source->id;

	size_t size;
	const char *text =
		field_bytes(event_type_field(event->type, "text", FIELD_TEXT), event, &size);
	bool has_code = reason.code != NO_VALUE;

	reasons->text.size = 0;
	if (text)
		buffer_put(&reasons->text, text, size);
	else
		print_event(event, &reasons->text);
	read_name(reasons, &reason, buffer_text(&reasons->text));
	source = source_of(&reason, model, class);
	if (has_code)
		map_put(&reasons->by_code, key, source);
	return source->id;
}

void kvm_reasons_free(struct kvm_reasons *reasons)
{
	map_free(&reasons->by_code);
	buffer_free(&reasons->text);
}

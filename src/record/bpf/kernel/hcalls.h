/* Hypervisor calls: a stack for each CPU, checked against the opcode. */
#pragma once

#include "record/bpf/kernel/tasks.h"

INLINE void drop_hcall(const struct hit *hit, uint32_t opcode)
{
	struct row_key key = {
		.interval = hit->interval, .number = opcode, .table = ROW_HCALL, .kind = hook.kind
	};
	struct row_sums *row = find_own_row(hit, &key);

	if (row)
		row->incomplete++;
}

/* The stack is a ring, so that entries whose exits were missed cannot fill it. */
INLINE void on_hcall_entry(const struct hit *hit)
{
	struct open_run *call = &hit->cpu->hcalls[++hit->cpu->hcall_depth % HCALL_SLOTS];

	if (call->start)
		drop_hcall(hit, call->number);
	call->start = hit->now;
	call->number = (uint32_t)read_spot(hit, &hook.number);
}

INLINE void on_hcall_exit(const struct hit *hit)
{
	struct open_run *call = &hit->cpu->hcalls[hit->cpu->hcall_depth % HCALL_SLOTS];
	struct row_key key = { .what = read_spot(hit, &hook.result),
			       .interval = hit->interval,
			       .number = (uint32_t)read_spot(hit, &hook.number),
			       .table = ROW_HCALL,
			       .kind = hook.kind };
	uint64_t start = call->start;

	if (!start || call->number != key.number) {
		drop_hcall(hit, key.number);
		return;
	}
	call->start = 0;
	hit->cpu->hcall_depth--;
	key.is_long = is_long_span(hit, start);

	struct row_sums *row = find_own_row(hit, &key);

	if (row)
		add_span(hit, row, start);
	check_limits(hit, &key, start, NULL);
}

/* Works out why a vCPU left its guest, in the words of the kernel that was traced. */
#pragma once

#include "model/model.h"

struct kvm_reasons {
	struct map by_code;    /* to the source */
	const char *x86_names; /* the name table of the latest exit that told VMX from SVM */
	struct buffer text;
};

/* Gives the id of the source for @event, which is a kvm_exit or a kvm_guest_exit. */
int64_t kvm_reason_source(struct kvm_reasons *reasons, struct model *model,
			  const struct work_class *class, const struct event *event);
void kvm_reasons_free(struct kvm_reasons *reasons);

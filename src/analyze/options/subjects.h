/* The analyzer's -k. The classes that it names go into the parameter `kwork`, as a JSON array. */
#pragma once

#include "analyze/options/options.h"
#include "catalog/class_list.h"

/* Takes every class, as hist does. parse_classes_option() takes only those that report has. */
option_parser parse_subjects_option;
/* Takes the same, but the help then offers only the classes that wait for a CPU. */
option_parser parse_waits_option;
/* Tells whether @command has -k, and if so, which classes that takes. */
bool subjects_use(const struct command *command, enum class_use *use);
/* Adds a class to the parameter, unless it is there. */
void subjects_add(struct invocation *call, const char *name);
/* Adds the classes that are used when there is no -k. */
void subjects_add_defaults(struct invocation *call, enum class_use use);
/* The classes in the parameter and that of --pair, in the order of the catalogue. */
struct class_list subjects_chosen(const struct invocation *call);
/* Sets the parameters by which report and timehist choose their sums and their layout. */
void subjects_describe(struct invocation *call);
/* Sets the parameters of parts/distributions.sql. @percents, such as "50,99.9", must last. */
void subjects_prepare(struct invocation *call, bool runtime, bool delay, const char *percents);
/* Asks parts/distributions.sql for one of task_metrics too. */
void subjects_add_task_metric(struct invocation *call, const char *metric);
/*
 * Refuses a --metric that the chosen classes lack. One of task_metrics implies -k task. Which
 * classes have no delay is left to spreads/no-delay.sql.
 */
int subjects_choose_metric(struct invocation *call, const char *metric, struct error *err);

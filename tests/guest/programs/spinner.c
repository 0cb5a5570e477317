/* Keeps its CPU busy at a real-time priority, and says so on standard output once it has that. */
#include <err.h>
#include <sched.h>
#include <stdio.h>

int main(void)
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }) < 0)
		err(1, "cannot get a real-time priority");
	puts("spinning");
	fflush(stdout);
	for (;;)
		continue;
}

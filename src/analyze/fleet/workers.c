#include "analyze/fleet/workers.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyze/options/invocation.h"
#include "base/relay.h"
#include "cli/messages.h"

/* Results wait in open files behind a slow job. This keeps those well under the usual 1024. */
#define MOST_PENDING 128

struct job {
	pid_t pid; /* 0 once it has ended */
	int wait_status;
	struct job_result result;
	struct file messages;
};

struct job_queue {
	const struct workers *workers;
	size_t started, taken, running;
	/* While every job so far has found the usage wrong, this has their reasons, NULs between.
	 */
	struct buffer objections;
	bool has_other_result;
	struct job jobs[MOST_PENDING];
};

static struct job *job_at(struct job_queue *queue, size_t index)
{
	return &queue->jobs[index % MOST_PENDING];
}

static void close_job(struct job *job)
{
	if (job->pid > 0 && kill(job->pid, SIGTERM) == 0)
		waitpid(job->pid, NULL, 0);
	file_close(&job->messages);
	file_close(&job->result.output);
	file_close(&job->result.reply);
}

/* A wrong usage is sent as the reply, since only the parent sees whether all jobs agree on it. */
__attribute__((noreturn)) static void work_and_exit(const struct workers *workers,
						    const struct job *job)
{
	struct error err = { 0 }, ignored;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(job->result.output.fd, STDOUT_FILENO);
	dup2(job->messages.fd, STDERR_FILENO);
	messages_set_subject(workers->paths->items[job->result.index]);

	int status = workers->work(workers->context, job->result.index, job->result.reply.fd, &err);

	if (status < 0 && err.is_usage)
		write_all(job->result.reply.fd, err.message, strlen(err.message), &ignored);
	else if (status < 0)
		message(MESSAGE_ERROR, "%s", err.message);
	exit(status >= 0 ? status : err.is_usage ? EXIT_USAGE : EXIT_FAILED);
}

static int start_job(struct job_queue *queue, struct error *err)
{
	struct job *job = job_at(queue, queue->started);

	*job = (struct job){
		.result = { .index = queue->started++, .output.fd = -1, .reply.fd = -1 },
		.messages.fd = -1
	};
	if (file_open_temporary(&job->result.output, err) < 0 ||
	    file_open_temporary(&job->result.reply, err) < 0 ||
	    file_open_temporary(&job->messages, err) < 0)
		return -1;
	job->pid = fork();
	if (job->pid < 0)
		return error_errno(err, "cannot start a process");
	if (!job->pid)
		work_and_exit(queue->workers, job);
	queue->running++;
	return 0;
}

static int await_any_job(struct job_queue *queue, struct error *err)
{
	int wait_status;
	pid_t pid = wait(&wait_status);

	if (pid < 0)
		return errno == EINTR ? 0 : error_errno(err, "cannot wait for a process");
	for (size_t i = queue->taken; i < queue->started; i++) {
		if (job_at(queue, i)->pid == pid) {
			job_at(queue, i)->pid = 0;
			job_at(queue, i)->wait_status = wait_status;
			queue->running--;
		}
	}
	return 0;
}

static void measure(struct file *file)
{
	struct stat status;

	file->size = fstat(file->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* An option that suits some traces and not others, such as a window, fails only those others. */
static int fail_job(const struct workers *workers, size_t index, const char *reason,
		    struct error *err)
{
	const struct job_result result = { index, EXIT_FAILED, { .fd = -1 }, { .fd = -1 } };

	messages_set_subject(workers->paths->items[index]);
	message(MESSAGE_ERROR, "%s", reason);
	messages_set_subject(NULL);
	return workers->take_result(workers->context, &result, err);
}

static int fail_objectors(struct job_queue *queue, struct error *err)
{
	const char *reason = buffer_text(&queue->objections);

	for (size_t i = 0; i < queue->taken; i++, reason += strlen(reason) + 1)
		if (fail_job(queue->workers, i, reason, err) < 0)
			return -1;
	return 0;
}

static int hand_over(struct job_queue *queue, struct job *job, struct error *err)
{
	const struct workers *workers = queue->workers;
	struct job_result *result = &job->result;
	SCOPED(buffer_free) struct buffer usage = { 0 };
	struct error ignored;

	measure(&job->messages);
	measure(&result->output);
	measure(&result->reply);
	progress_clear();
	result->status = WIFEXITED(job->wait_status) ? WEXITSTATUS(job->wait_status) : EXIT_FAILED;
	if (result->status != EXIT_USAGE && !queue->has_other_result) {
		queue->has_other_result = true;
		if (fail_objectors(queue, err) < 0)
			return -1;
	}
	file_copy(&job->messages, 0, job->messages.size, STDERR_FILENO, &ignored);
	if (WIFSIGNALED(job->wait_status)) {
		message(MESSAGE_ERROR, "%s: its process was ended: %s",
			workers->paths->items[result->index],
			strsignal(WTERMSIG(job->wait_status)));
		result->reply.size = 0;
	}
	if (result->status != EXIT_USAGE)
		return workers->take_result(workers->context, result, err);
	if (file_read_block(&result->reply, 0, result->reply.size, &usage, err) < 0)
		return -1;
	if (queue->has_other_result)
		return fail_job(workers, result->index, buffer_text(&usage), err);
	buffer_put_string(&queue->objections, buffer_text(&usage));
	return 0;
}

int workers_run(const struct workers *workers, struct error *err)
{
	struct job_queue queue = { .workers = workers };
	size_t count = workers->paths->count, cpus = usable_cpu_count();
	int status = 0;

	/* A caller that ignores this signal would leave nothing to wait for. */
	signal(SIGCHLD, SIG_DFL);
	progress_start();
	while (status == 0 && queue.taken < count) {
		if (queue.started < MIN(count, queue.taken + MOST_PENDING) &&
		    queue.running < cpus) {
			status = start_job(&queue, err);
		} else if (job_at(&queue, queue.taken)->pid) {
			progress_show(queue.started - queue.running, count);
			status = await_any_job(&queue, err);
		} else {
			status = hand_over(&queue, job_at(&queue, queue.taken), err);
			close_job(job_at(&queue, queue.taken++));
		}
	}
	while (queue.taken < queue.started)
		close_job(job_at(&queue, queue.taken++));
	progress_clear();
	if (status == 0 && !queue.has_other_result)
		status = error_usage(err, "%s", buffer_text(&queue.objections));
	buffer_free(&queue.objections);
	return status;
}

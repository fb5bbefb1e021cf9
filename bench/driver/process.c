#include "process.h"

#include "../runner/basics.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ten times a runner's longest output, its list. */
enum { MOST_OUTPUT_BYTES = 1 << 16 };
/* Between looks at a process that has closed its output, and so is about to end. */
#define REAP_PAUSE_NS (200 * MICROSECOND)

#define SET_PROBLEM(process, ...) (void)snprintf((process)->problem, PROBLEM_BYTES, __VA_ARGS__)

void process_start(struct process *process, const char *const argv[])
{
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        *process = (struct process){0};
        SET_PROBLEM(process, "failed: no pipe: %s", strerror(errno));
        return;
    }
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    *process = (struct process){.output = ends[0], .started_ns = now_ns()};
    int error = posix_spawn(&process->pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        SET_PROBLEM(process, "failed: cannot start: %s", strerror(error));
    }
}

/* Reads until the end of the output, the deadline or a full buffer. Returns the length. */
static size_t read_output(struct process *process, uint64_t deadline, char *text, size_t size)
{
    size_t length = 0;
    for (uint64_t now; length < size && (now = now_ns()) < deadline;) {
        struct pollfd output = {.fd = process->output, .events = POLLIN};
        if (poll(&output, 1, (int)((deadline - now) / MILLISECOND) + 1) <= 0)
            continue;
        if (length == 0)
            process->first_output_ns = now_ns() - process->started_ns;
        ssize_t got = read(process->output, text + length, size - length);
        if (got <= 0)
            break;
        length += (size_t)got;
    }
    return length;
}

static void reap(struct process *process, uint64_t deadline)
{
    int status = 0;
    while (now_ns() < deadline) {
        if (waitpid(process->pid, &status, WNOHANG) == 0) {
            sleep_ns(REAP_PAUSE_NS);
            continue;
        }
        if (WIFSIGNALED(status))
            SET_PROBLEM(process, "failed: %s", strsignal(WTERMSIG(status)));
        else if (WEXITSTATUS(status) != 0)
            SET_PROBLEM(process, "failed: exit status %d", WEXITSTATUS(status));
        return;
    }
    process_stop(process->pid);
    SET_PROBLEM(process, "timed out");
}

json_t *process_finish(struct process *process, uint64_t timeout_ns)
{
    if (*process->problem)
        return NULL;
    uint64_t deadline = process->started_ns + timeout_ns;
    char text[MOST_OUTPUT_BYTES];
    size_t length = read_output(process, deadline, text, sizeof text);
    close(process->output);
    reap(process, deadline);
    if (*process->problem)
        return NULL;
    json_t *json = json_loadb(text, length, 0, NULL);
    if (!json)
        SET_PROBLEM(process, "failed: unreadable report");
    return json;
}

void process_keep_to_one_cpu(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        die("cannot read the affinity mask: %s", strerror(errno));
    size_t first = 0;
    while (!CPU_ISSET(first, &cpus))
        first++;
    CPU_ZERO(&cpus);
    CPU_SET(first, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0)
        die("cannot keep to one CPU: %s", strerror(errno));
}

pid_t process_start_neighbour(void)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start the neighbour: %s", strerror(errno));
    if (pid > 0)
        return pid;
    /* The second test catches a parent that ended before the first took effect. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    for (;;)
        continue;
}

void process_stop(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

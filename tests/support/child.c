#include "child.h"

#include "deadline.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const *exec_argv;

static void read_back(int fd, char text[CHILD_OUTPUT_BYTES])
{
    ssize_t length = pread(fd, text, CHILD_OUTPUT_BYTES - 1, 0);
    REQUIRE(length >= 0);
    text[length] = '\0';
    close(fd);
}

static int wait_or_kill(pid_t pid)
{
    /* Later than the child's own deadlines, whose messages say more. */
    uint64_t due = deadline_from_now() + 5 * SECOND;
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) != pid) {
        if (now_ns() > due)
            kill(pid, SIGKILL);
        nap_ns(500 * MICROSECOND);
    }
    return status;
}

struct child child_run(void (*fn)(void))
{
    int out = memfd_create("stdout", MFD_CLOEXEC);
    int err = memfd_create("stderr", MFD_CLOEXEC);
    REQUIRE(out >= 0 && err >= 0 && fflush(NULL) == 0);
    pid_t pid = fork();
    REQUIRE(pid >= 0);
    if (pid == 0) {
        REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
        REQUIRE(dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
        fn();
        exit(EXIT_SUCCESS);
    }
    int status = wait_or_kill(pid);
    struct child child = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    read_back(out, child.out);
    read_back(err, child.err);
    return child;
}

static void exec_program(void)
{
    REQUIRE(execvp(exec_argv[0], (char *const *)exec_argv) == 0);
}

struct child child_exec(const char *const argv[])
{
    exec_argv = argv;
    return child_run(exec_program);
}

void assert_exited_quietly(const struct child *child, int status)
{
    ck_assert_msg(child->status == status && !child->err[0], "status %d, signal %d: %.2000s",
                  child->status, child->signal, child->err);
}

void assert_child_succeeds(void (*fn)(void))
{
    struct child child = child_run(fn);
    assert_exited_quietly(&child, EXIT_SUCCESS);
}

void assert_misuse(void (*fn)(void), const char *cause)
{
    struct child child = child_run(fn);
    ck_assert_msg(child.signal == SIGABRT, "status %d, signal %d: %.2000s", child.status,
                  child.signal, child.err);

    /* An emulator adds a line of its own about the signal. */
    char *line_end = strchr(child.err, '\n');
    ck_assert_msg(line_end && !strstr(line_end, "cadge:"), "not one line: %.2000s", child.err);
    *line_end = '\0';
    ck_assert_msg(strstr(child.err, "cadge: ") == child.err && strstr(child.err, cause),
                  "wanted a line about \"%s\": %.2000s", cause, child.err);
}

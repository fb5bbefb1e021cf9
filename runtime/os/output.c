#include "os/output.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static int write_all(int file, const char *text, size_t length)
{
    while (length > 0) {
        ssize_t written = write(file, text, length);
        if (written > 0) {
            text += written;
            length -= (size_t)written;
        } else if (written == 0) {
            return EIO;
        } else if (errno == EAGAIN) {
            if (poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1) < 0 && errno != EINTR)
                return errno;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* Takes back a blocked signal that our write raised. One that was pending already is the host's. */
static void discard_signal(int number, const sigset_t *pending_before)
{
    if (sigismember(pending_before, number))
        return;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, number);
    sigtimedwait(&raised, NULL, &(struct timespec){0});
}

int cadge_output(int file, const char *text, size_t length)
{
    sigset_t blocked;
    sigset_t host_mask;
    sigset_t pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &host_mask);
    sigpending(&pending);

    int error = write_all(file, text, length);
    if (error == EPIPE || error == EFBIG)
        discard_signal(error == EPIPE ? SIGPIPE : SIGXFSZ, &pending);

    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return error;
}

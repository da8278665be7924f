/* Usage: stopwatch LIMIT_S OUTPUT COMMAND...
 * Runs the command, interrupts it at the limit, and prints its exit status, wall and user seconds
 * and peak KiB. A child's peak counts its parent's memory, so the parent must be small. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

static void wake(int signal_number) {
    (void)signal_number;
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake}, NULL);
    double start = clock_seconds();
    pid_t child = fork();
    if (child < 0) return 2;
    if (child == 0) {
        if (freopen(argv[2], "w", stdout)) execvp(argv[3], argv + 3);
        perror(argv[3]);
        _exit(127);
    }
    alarm((unsigned)strtoul(argv[1], NULL, 10));
    int status;
    while (waitpid(child, &status, 0) < 0) kill(child, SIGINT);
    double wall = clock_seconds() - start;

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%d %.6f %ld.%06ld %ld\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
           wall, (long)usage.ru_utime.tv_sec, (long)usage.ru_utime.tv_usec, usage.ru_maxrss);
    return 0;
}

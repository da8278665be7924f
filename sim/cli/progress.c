/* The progress bar, and stopping in good order on a signal. */
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/terminal.h"

enum { BAR_CELLS = 24, QUIET_MS = 1000, REDRAW_MS = 100, DEFAULT_WIDTH = 80 };

static atomic_bool is_interrupted, can_stop_in_order;
static _Atomic(const char *) unfinished_file;

static struct {
    bool is_wanted;
    int64_t started_ms, next_draw_ms;
    int width_drawn;
} bar;

static void on_signal(int number) {
    if (can_stop_in_order && number != SIGHUP && !atomic_exchange(&is_interrupted, true)) return;
    const char *path = unfinished_file;
    if (path) unlink(path);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* What `nohup` or a shell's `&` set aside stays so. */
        struct sigaction before, ours = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &ours, NULL);
    }
}

void remove_if_killed(const char *path) {
    unfinished_file = path;
    if (path) catch_signals();
}

bool was_interrupted(void) {
    return is_interrupted;
}

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void clear_progress(void) {
    if (!bar.width_drawn) return;
    fprintf(stderr, "\r%*s\r", bar.width_drawn, "");
    bar.width_drawn = 0;
    bar.next_draw_ms = now_ms() + QUIET_MS;
}

static void draw(const char *stage, uint64_t done, uint64_t total, int64_t elapsed_ms) {
    char line[2 * DEFAULT_WIDTH], cells[BAR_CELLS + 1] = "";
    int length;
    if (total && done <= total) {
        double share = (double)done / (double)total;
        for (int i = 0; i < BAR_CELLS; i++) cells[i] = i < (int)(share * BAR_CELLS) ? '#' : '-';
        length = snprintf(line, sizeof line, "[%s] %3d%%  %" PRId64 " s  %s", cells,
                          (int)(100 * share), elapsed_ms / 1000, stage);
    } else {
        length = snprintf(line, sizeof line, "%" PRId64 " s  %s: %" PRIu64, elapsed_ms / 1000,
                          stage, done);
    }
    int room = (int)terminal_style(STDERR_FILENO).width;
    room = (room ? room : DEFAULT_WIDTH) - 1;
    if (length > bar.width_drawn) bar.width_drawn = length < room ? length : room;
    fprintf(stderr, "\r%-*.*s", bar.width_drawn, room, line);
}

static bool update(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context;
    int64_t now = bar.is_wanted ? now_ms() : 0;
    if (bar.is_wanted && now >= bar.next_draw_ms) {
        draw(stage, done, total, now - bar.started_ms);
        bar.next_draw_ms = now + REDRAW_MS;
    }
    return !is_interrupted;
}

retrysim_progress watch_progress(void) {
    bar.is_wanted = isatty(STDERR_FILENO);
    bar.started_ms = now_ms();
    bar.next_draw_ms = bar.started_ms + QUIET_MS;
    can_stop_in_order = true;
    catch_signals();
    return (retrysim_progress){update, NULL};
}

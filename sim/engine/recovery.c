#include "engine/recovery.h"

enum { FEWEST_FOR_A_BASELINE = 20, FEWEST_TO_SHOW_RECOVERY = 10 };

static bool has_end(const fault *scripted) {
    return scripted->has_during && scripted->end != TIME_NEVER;
}

nanos faults_end(const model *scenario) {
    nanos end = 0;
    for (uint32_t i = 0; i < scenario->fault_count; i++)
        if (has_end(&scenario->faults[i])) end = nanos_max(end, scenario->faults[i].end);
    return end;
}

void recovery_open(recovery_tracker *tracker, const model *scenario) {
    tracker->fault_start = tracker->fault_end = faults_end(scenario);
    for (uint32_t i = 0; i < scenario->fault_count; i++)
        if (has_end(&scenario->faults[i]))
            tracker->fault_start = nanos_min(tracker->fault_start, scenario->faults[i].start);
    tracker->usual_share = 1;
    tracker->slowest_good = TIME_NEVER;
    tracker->step = MILLISECOND;
}

static void widen(recovery_tracker *tracker) {
    for (size_t i = 0; i < RECOVERY_SLICES; i++) {
        bool is_used = i < RECOVERY_SLICES / 2;
        tracker->slices[i].started =
            is_used ? tracker->slices[2 * i].started + tracker->slices[2 * i + 1].started : 0;
        tracker->slices[i].good =
            is_used ? tracker->slices[2 * i].good + tracker->slices[2 * i + 1].good : 0;
    }
    tracker->step *= 2;
}

void recovery_sees_start(recovery_tracker *tracker, nanos now) {
    if (now < tracker->fault_end) return;
    while ((now - tracker->fault_end) / tracker->step >= RECOVERY_SLICES) widen(tracker);
    tracker->slices[(now - tracker->fault_end) / tracker->step].started++;
}

static void take_baseline(recovery_tracker *tracker) {
    tracker->has_baseline = true;
    uint64_t successes = tracker->usual.count, answers = tracker->usual_answers;
    if (answers >= FEWEST_FOR_A_BASELINE) {
        double share = (double)successes / (double)answers;
        tracker->usual_share = share > 0.5 ? share : 0.5;
    }
    if (successes >= FEWEST_FOR_A_BASELINE)
        tracker->slowest_good = 2 * histogram_percentile(&tracker->usual, 0.99);
}

bool recovery_sees_answer(recovery_tracker *tracker, nanos started_at, nanos now, bool succeeded) {
    if (now < tracker->fault_start) {
        tracker->usual_answers++;
        return !succeeded || histogram_add(&tracker->usual, now - started_at);
    }
    if (!tracker->has_baseline) take_baseline(tracker);
    if (started_at >= tracker->fault_end && succeeded && now - started_at <= tracker->slowest_good)
        tracker->slices[(started_at - tracker->fault_end) / tracker->step].good++;
    return true;
}

recovery_figures recovery_judge(const recovery_tracker *tracker) {
    uint64_t total = 0;
    for (size_t i = 0; i < RECOVERY_SLICES; i++) total += tracker->slices[i].started;
    double bar = 0.9 * tracker->usual_share;
    /* Chance runs up a debt this large about once in 10^13 operations; the rest is for bursts. */
    double by_chance = 5 + 150 * (1 - tracker->usual_share) + 0.01 * (double)total;

    double debt = 0, peak = 0;
    bool is_first_debt = true; /* the one that the fault left counts however small it is */
    size_t bad_slices = 0;
    uint64_t started = 0, started_before = 0;
    for (size_t i = 0; i < RECOVERY_SLICES; i++) {
        if (!tracker->slices[i].started) continue;
        started += tracker->slices[i].started;
        debt += bar * (double)tracker->slices[i].started - (double)tracker->slices[i].good;
        if (debt <= 0) {
            debt = peak = 0;
            is_first_debt = false;
        } else if (debt > peak && (is_first_debt || debt > by_chance)) {
            peak = debt;
            bad_slices = i + 1;
            started_before = started;
        }
    }
    uint64_t since = total - started_before;
    return (recovery_figures){
        .is_judged = total > 0,
        .recovered = !bad_slices || (since >= FEWEST_TO_SHOW_RECOVERY && since >= total / 50),
        .fault_end = tracker->fault_end,
        .recovered_at = tracker->fault_end + (nanos)bad_slices * tracker->step,
    };
}

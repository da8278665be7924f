#include "check/remedies.h"

#include "document/values.h"

#define DUPLICATES BIT(RETRYSIM_NO_DUPLICATE_EFFECTS)
#define HONESTY BIT(RETRYSIM_HONEST_OUTCOME)
#define WHOLENESS BIT(RETRYSIM_ALL_OR_NOTHING)
#define LOAD BIT(RETRYSIM_MAX_REQUESTS)
#define OVERRUNS BIT(RETRYSIM_WITHIN_BUDGET)
#define LATE_STARTS (BIT(RETRYSIM_NO_ATTEMPT_AT_ZERO_BUDGET) | BIT(RETRYSIM_TIMEOUT_FITS_BUDGET))
#define ORPHANS BIT(RETRYSIM_NO_ORPHAN_WORK)
#define SILENCE BIT(RETRYSIM_ALWAYS_ANSWERS)

static const remedy remedies[] = {
    {propose_idempotence, DUPLICATES | HONESTY | WHOLENESS, false},
    {propose_fenced_lookups, HONESTY, false},
    {propose_admitting_doubt, HONESTY | DUPLICATES, false},
    {propose_fenced_undo, HONESTY | WHOLENESS | DUPLICATES, false},
    {propose_rollback, HONESTY | WHOLENESS, false},
    {propose_labels, BIT(RETRYSIM_DEGRADED_IS_LABELLED) | HONESTY, false},
    {propose_budget_checks, LATE_STARTS | OVERRUNS | SILENCE | LOAD, false},
    {propose_propagation, LATE_STARTS | OVERRUNS | ORPHANS, false},
    {propose_reserves, OVERRUNS, false},
    {propose_limits, SILENCE | OVERRUNS | LOAD, false},
    {propose_aborts, OVERRUNS | ORPHANS | SILENCE | LATE_STARTS, false},
    {propose_cancellation, ORPHANS, false},
    {propose_recovery_budgets, BIT(RETRYSIM_RECOVERY_IS_BOUNDED), false},
    {propose_outer_retries, LOAD | DUPLICATES, true},
    {propose_inner_retries, LOAD | DUPLICATES, true},
    {propose_fewer_attempts, LOAD, true},
};

const remedy *remedy_at(size_t index) {
    return index < sizeof remedies / sizeof remedies[0] ? &remedies[index] : NULL;
}

bool proposal_finds(const proposal *change, const char *path, const char *key) {
    const char *whole = path ? arena_format(change->memory, "%s.%s", path, key) : NULL;
    return whole && scenario_setting(change->scenario, whole, change->memory);
}

void proposal_set(proposal *change, const char *about, const char *path, const char *key,
                  const char *value) {
    edits_set(&change->edits, change->memory, about, path, key, value);
}

const char *proposal_service_path(const proposal *change, const service *at) {
    return arena_format(change->memory, "services.%s", at->name);
}

void proposal_set_attempts(proposal *change, const char *about, const step *calling,
                           uint64_t attempts) {
    bool counts_retries = proposal_finds(change, calling->path, "retries");
    proposal_set(change, about, calling->path, counts_retries ? "retries" : "attempts",
                 format_number((double)(attempts - counts_retries)).text);
    if (attempts == 1 && calling->call->overlap == OVERLAP_HEDGE)
        proposal_set(change, about, calling->path, "hedge", "null");
}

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
    {DUPLICATES | HONESTY | WHOLENESS, propose_idempotence, false},
    {HONESTY, propose_fenced_lookups, false},
    {HONESTY | DUPLICATES, propose_admitting_doubt, false},
    {HONESTY | WHOLENESS | DUPLICATES, propose_fenced_undo, false},
    {HONESTY | WHOLENESS, propose_rollback, false},
    {BIT(RETRYSIM_DEGRADED_IS_LABELLED) | HONESTY, propose_labels, false},
    {LATE_STARTS | OVERRUNS | SILENCE | LOAD, propose_budget_checks, false},
    {LATE_STARTS | OVERRUNS | ORPHANS, propose_propagation, false},
    {OVERRUNS, propose_reserves, false},
    {SILENCE | OVERRUNS | LOAD, propose_limits, false},
    {OVERRUNS | ORPHANS | SILENCE | LATE_STARTS, propose_aborts, false},
    {ORPHANS, propose_cancellation, false},
    {BIT(RETRYSIM_RECOVERY_IS_BOUNDED), propose_recovery_budgets, false},
    {LOAD | DUPLICATES, propose_outer_retries, true},
    {LOAD | DUPLICATES, propose_inner_retries, true},
    {LOAD, propose_fewer_attempts, true},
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

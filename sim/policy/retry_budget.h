/* Whether a caller can afford another retry, across all its calls from one step. */
#ifndef POLICY_RETRY_BUDGET_H
#define POLICY_RETRY_BUDGET_H

#include "policy/recent.h"
#include "policy/settings.h"

/* {0} is a budget that has not been touched. */
typedef struct retry_budget {
    int64_t spent; /* tokens missing from the bucket */
    uint32_t open_calls, open_retries;
    recent_counts recent;
} retry_budget;

/* One call's standing with the budget. Start with {0}. */
typedef struct retry_account {
    int64_t last_cost;
    uint32_t open_retries;
} retry_account;

void retry_budget_call_starts(const retry_budget_settings *settings, retry_budget *budget,
                              nanos now);
void retry_budget_call_ends(retry_budget *budget, retry_account *account);

/* `is_listed` says whether `retry_on` covers the result. */
void retry_budget_attempt_ends(const retry_budget_settings *settings, retry_budget *budget,
                               retry_account *account, uint32_t attempt, retrysim_result result,
                               bool is_listed, nanos now);

/* Pays for a retry after `cause` (`ok` for a hedge), or returns false and takes nothing. */
bool retry_budget_pay(const retry_budget_settings *settings, retry_budget *budget,
                      retry_account *account, retrysim_result cause, nanos now);

#endif

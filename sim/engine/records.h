/* The records that an operation is made of. All are plain data in the engine's store. */
#ifndef ENGINE_RECORDS_H
#define ENGINE_RECORDS_H

#include "core/agenda.h"
#include "core/trie.h"
#include "engine/engine.h"
#include "invariants/watch.h"
#include "policy/breaker.h"
#include "policy/ejection.h"
#include "policy/retry_budget.h"

typedef struct request request;
typedef struct call call;
typedef struct frame frame;
typedef struct operation operation;

/* What an event does, and so which record it is part of. */
typedef enum event_kind {
    /* Of a frame; for all but the first two, of a request's body. */
    WORK_ENDS = 1,
    STALL_ENDS,
    CONNECTS,
    REQUEST_ARRIVES,
    REFUSAL_TURNS_BACK,
    TURN_COMES, /* the handler has its worker, or looks at its key again */
    FIRST_BYTE_ARRIVES,
    REPLY_ARRIVES,

    ATTEMPT_EXPIRES, /* request.expiry */
    /* call.wake */
    WAIT_ENDS,
    OVERLAP_IS_DUE,
    WAIT_IS_CUT_OFF,

    /* Of a signal. */
    HANDLER_IS_KILLED,
    DEADLINE_PASSES,
    CANCEL_ARRIVES,
    CRASH_STRIKES,

    OPERATION_ARRIVES, /* source.next */
    FAULT_IS_DUE,      /* fault_state.due */
} event_kind;

/* An event about a request that has no room of its own for it. */
typedef struct signal_event {
    event due;
    request *about;
} signal_event;

enum { LABELLED_FALLBACK = 1, SILENT_FALLBACK = 2 };
enum { PENDING = RETRYSIM_OUTCOME_COUNT };

/* How a step, or a list of steps, ended. */
typedef struct ending {
    uint16_t outcome;  /* success, failed, unknown or PENDING; wide, so that there is no padding */
    uint8_t fallbacks; /* that a success rests on */
    /* A failure may set the handler's reply: for a `passthrough` also request.reply.retry_after. */
    uint8_t result; /* `ok` if it does not */
    bool passes_retry_after;
    bool stops; /* a success that ends its list of steps */
    uint16_t status;
} ending;

typedef enum frame_role { FRAME_BODY, FRAME_CLEANUP, FRAME_FALLBACK, FRAME_BRANCH } frame_role;
typedef enum frame_wait {
    WAITS_FOR_NOTHING,
    WAITS_FOR_WORK,
    WAITS_FOR_CALL,
    WAITS_FOR_BRANCHES
} frame_wait;

/* One run of a list of steps. */
struct frame {
    event wake;
    const step *step;
    request *request;
    uint64_t place; /* where its list starts */
    uint64_t luck;
    nanos deadline;      /* as known, on the service's own clock */
    nanos true_deadline; /* of the tightest budget above, with time on the wire given back */
    union {
        call *call;
        struct fan_out *fan_out;
    };
    uint32_t repeats_done;
    uint8_t role, waits_for;
    uint8_t fallbacks;
};

/* Any frame but a body. */
typedef struct inner_frame {
    frame frame;
    frame *parent;               /* NULL for a cleanup */
    struct inner_frame *sibling; /* the next branch */
    nanos started_at;            /* of a cleanup */
} inner_frame;

typedef struct fan_out {
    inner_frame *branches; /* those that did not end at once */
    uint32_t running, needed;
    uint8_t fallbacks;
    bool any_unknown;
} fan_out;

typedef enum call_stage { CALL_TRIES, CALL_LOOKS_UP, CALL_FALLS_BACK } call_stage;

struct call {
    event wake;
    request *owner;
    frame *frame; /* NULL for lookups in the background */
    const step *step;
    const call_spec *spec; /* the step's, or its `reconcile` */
    struct call_site *site;
    request *open; /* attempts, newest first */
    uint64_t place, luck;
    nanos started_at, budget;
    nanos deadline, true_deadline;
    nanos last_wait;
    answer last;
    uint32_t attempts;
    uint32_t backoff_from; /* attempts before the backoff last started again */
    uint32_t key;
    uint32_t id;
    uint8_t stage;
    uint8_t stop_reason; /* why no more attempts start; a retrysim_reason */
    bool is_in_doubt;
    union {
        struct guards *guards; /* while it tries; may be NULL */
        inner_frame *fallback;
        call *next_in_background;
    };
    retry_account account;
};

/* A key is its number together with the place of the request that carries it. */
enum { NO_KEY, KEY_OF_OPERATION, FIRST_FRESH_KEY };

typedef enum request_stage {
    REQUEST_TRAVELS,
    REQUEST_ARRIVED, /* and holds nothing */
    REQUEST_QUEUED,
    REQUEST_AT_WORKER, /* from here to HANDLER_RUNS it holds a worker */
    REQUEST_AWAITS_KEY,
    HANDLER_STALLS,
    HANDLER_RUNS,
    REQUEST_IS_OVER,
} request_stage;

enum {
    IS_LOOKUP = 1 << 0,
    IS_COPY = 1 << 1, /* its parent is the original */
    IS_GIVEN_UP = 1 << 2,
    IS_ORPHAN = 1 << 3, /* known to be below a request that is given up */
    WAS_HEARD = 1 << 4, /* a waiting caller got its handler's own reply */
    WAS_UNWANTED = 1 << 5,
    HAS_WRITTEN = 1 << 6, /* its handler has committed or started a write */
    FOUND_KEY = 1 << 7,   /* a lookup's answer */
    IS_CRASHING = 1 << 8,
    IS_RESIDENT = 1 << 9,
    IS_CONNECTING = 1 << 10,
    REPLY_IS_REPLACED = 1 << 11,
    TIMES_OPERATION = 1 << 12, /* its handler took as long as the operation */
};

/* One attempt, from its start at the caller, through its handler, to its reply. It lives for as
 * long as anything that it caused, so an operation is quiet when its own request is freed. */
struct request {
    frame body; /* until arrival, its deadlines hold time left; its event also carries messages */
    operation *operation;
    request *parent; /* NULL for the operation's own */
    const endpoint *endpoint;
    struct replica *replica;
    struct extras *extras;
    signal_event *stop; /* the earlier of its kill and deadline timers */
    struct key_record *running_under;
    nanos arrived_at;
    double worked_ns;
    answer reply; /* with body.fallbacks */
    uint32_t key;
    uint32_t holds;
    uint16_t flags;
    uint8_t stage, context;
    uint32_t
        checked_giving_up; /* the operation's count when it was last found not to be an orphan */

    /* The caller's side. */
    call *call; /* NULL once the attempt has ended */
    request *older_open;
    nanos started_at;
    nanos grant;
    event expiry;
    uint32_t attempt, breaker_era;
    uint8_t absent_rule;   /* of a lookup */
    uint8_t expiry_reason; /* which timer `expiry` stands for */
    uint32_t id, call_id;

    nanos allowance; /* what its handler knew that it had on arrival */
    ring residence;
    request *carved_before;
};

typedef enum hold_rule {
    HOLD_NONE,
    HOLD_UNTIL_GIVEN_UP,
    HOLD_UNTIL_QUIET,
    HOLD_UNTIL_BUDGET_ENDS,
    HOLD_UNTIL_TIMER
} hold_rule;

/* A fault that acts at some step or message of a request. */
typedef struct pending_fault {
    struct pending_fault *next;
    const fault *fault; /* NULL if a search placed it */
    fault_kind kind;
    int32_t position; /* of the step; STEP_NOT_GIVEN for a crash's default */
    nanos length;     /* of a hang, a crash's downtime or a copy's delay */
    nanos until;      /* of a hang with no length */
} pending_fault;

/* What few requests need. Starts as {0}. */
typedef struct extras {
    pending_fault *pending;
    uint32_t struck; /* of BIT(fault_kind) */
    answer instant_reply;
    uint16_t error_status;
    nanos connect_delay, request_delay, reply_delay;
    nanos request_held_until;
    nanos drip_every, drip_length;

    /* A delay whose length a search leaves to events: of the request, the reply or a hang. */
    uint8_t hold_rule;
    fault_kind hold_kind;
    bool is_held;
    nanos given_up_at;
    nanos *held_for; /* where to note how long it turned out; may be NULL */

    signal_event *cancel, *crash;
    nanos crash_down;
    inner_frame *cleanup;
    call *background;
} extras;

typedef enum note_kind {
    NOTE_KEY,      /* a key_record, by key, place and replica */
    NOTE_COMMIT,   /* an atomic commit, by key, place and replica: when it expires */
    NOTE_FENCE,    /* by effect */
    NOTE_ROW,      /* by row: the version that was read */
    NOTE_REQUESTS, /* by service: how many were sent */
    NOTE_OUTAGE,   /* by caller and callee: the fault_kind that a search made sticky */
} note_kind;

/* Something that is remembered until an operation goes quiet. */
typedef struct note {
    trie_node node;
    int64_t value;
} note;

typedef struct key_record {
    trie_node node;
    ring waiters;
    const service *service;
    uint32_t running;
    const request *lease_holder;
    nanos lease_until;
    nanos found_at; /* TIME_NEVER until a lookup could find it */
    bool is_void;
    uint8_t stored_fallbacks;
    answer stored;
    nanos stored_until; /* 0 with nothing stored */
} key_record;

struct operation {
    uint64_t number;
    nanos started_at, answered_at;
    struct source *source;

    standing_effect *effects; /* newest first */
    trie notes;
    uint32_t actions, give_ups, violated;
    uint32_t fresh_keys, request_ids, call_ids;
    uint8_t outcome, confirmed;
    const step *silent_step; /* the last silent fallback that succeeded, for the story */
    const step *confirmed_step;
    uint64_t confirmed_place;
};

/* What a step's calls share on one replica. */
typedef struct guards {
    retry_budget budget;
    breaker breaker;
    replica_health *health; /* by the target's replica */
} guards;

typedef struct replica {
    struct host *host;
    uint32_t index;
    uint32_t busy, waiting;
    uint32_t workers, queue_limit; /* its service's, at hand */
    service_figures *figures;
    ring queue;
    ring residents; /* its requests, if a crash may need them */
    nanos down_until, clock_offset;
    bool is_crashing;
} replica;

/* How long operations took. Most take exactly as long as their entry handler, and are counted once
 * for both, in a record that belongs to that service. */
typedef struct answer_times {
    histogram successes, others;
    service_figures *service;
    struct answer_times *next;
} answer_times;

/* A service's changing state. */
typedef struct host {
    const service *service;
    replica *replicas;
    service_figures *figures;
    answer_times *answers; /* NULL unless operations enter here */
    struct fault_state *faults,
        *partitions; /* those that pick requests, and those that cut links */
    uint32_t replica_count, rotation;
    bool keeps_residents;
} host;

typedef struct fault_state {
    event due; /* of a fault that goes by time alone */
    const fault *fault;
    struct fault_state *next_on_requests, *next_partition;
    uint32_t index, next_nth;
    uint64_t matched;
    uint64_t salt, odds; /* of its draw; the odds are out of 2^53 */
    bool is_choosy;      /* about endpoints, replicas or callers */
    bool is_stuck;
} fault_state;

typedef struct call_site {
    host *target;
    call_figures *figures;
    event *lane;
    guards *guards; /* by the caller's replica; NULL if it has none */
    const retrysim_retry_code *code;
} call_site;

/* Makes operations: a workload, or one user of a closed loop. */
typedef struct source {
    event next;
    const workload *workload;
    host *entry;
    uint64_t luck, gap_luck;
    uint64_t made;
    uint64_t *made_by_all; /* by all users of its workload */
    uint32_t phase;
    nanos phase_start, phase_end;
    uint64_t made_in_phase; /* for a user: at this instant */
    double mean_gap;        /* negative at a rate of 0 */
    nanos next_gap;
} source;

#endif

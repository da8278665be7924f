#include "policy/ejection.h"

static bool has_room(const eject_settings *settings, const replica_health *replicas, uint32_t count,
                     nanos now) {
    uint32_t out = 0;
    for (uint32_t i = 0; i < count; i++) out += replicas[i].out_until > now;
    return out == 0 || out + 1 <= settings->max_share * count + 1e-9;
}

nanos ejection_attempt_ends(const eject_settings *settings, replica_health *replicas,
                            uint32_t count, uint32_t index, answer reply, nanos now) {
    replica_health *health = &replicas[index];
    if (reply.result == RETRYSIM_RESULT_ABANDONED || health->out_until > now) return 0;
    if (reply.result == RETRYSIM_RESULT_OK || !match_covers(&settings->failure_on, reply)) {
        health->failures_in_a_row = 0;
        return 0;
    }
    if (health->failures_in_a_row < settings->after) health->failures_in_a_row++;
    if (health->failures_in_a_row < settings->after || !has_room(settings, replicas, count, now))
        return 0;
    health->failures_in_a_row = 0;
    nanos duration = settings->duration;
    if (settings->grow) duration = nanos_round((double)duration * ++health->ejections);
    health->out_until = nanos_after(now, duration);
    return duration;
}

uint32_t ejection_next_in(const replica_health *replicas, uint32_t count, uint32_t index,
                          nanos now) {
    for (uint32_t i = 0; i < count; i++)
        if (replicas[(index + i) % count].out_until <= now) return (index + i) % count;
    return index;
}

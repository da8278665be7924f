/* Up to three shards of a sweep. */
#include "fuzz/fuzz.h"

enum { MOST_SHARDS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    piece pieces[MOST_SHARDS];
    retrysim_shard shards[MOST_SHARDS];
    size_t count = split_input(data, size, pieces, MOST_SHARDS);
    for (size_t i = 0; i < count; i++)
        shards[i] = (retrysim_shard){"shard.json", pieces[i].bytes, pieces[i].length};
    retrysim_report *report = NULL;
    retrysim_messages messages = {0};
    if (accepted(retrysim_merge(shards, count, &report, &messages), &messages))
        write_and_free(report);
    return 0;
}

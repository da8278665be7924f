/* Up to three shards of a sweep: as they are, and with their checksums made right, since otherwise
 * no changed shard would get past them. */
#include <stdlib.h>
#include <string.h>

#include "experiments/fingerprint.h"
#include "fuzz/fuzz.h"

enum { MOST_SHARDS = 3 };

static void merge(const piece *pieces, size_t count) {
    retrysim_shard shards[MOST_SHARDS];
    for (size_t i = 0; i < count; i++)
        shards[i] = (retrysim_shard){"shard.json", pieces[i].bytes, pieces[i].length};
    retrysim_report *report = NULL;
    retrysim_messages messages = {0};
    if (accepted(retrysim_merge(shards, count, &report, &messages), &messages))
        write_and_free(report);
}

/* NULL unless it is JSON. */
static char *with_right_checksum(piece shard) {
    json_t *document = json_loadb(shard.bytes, shard.length, 0, NULL);
    if (!document) return NULL;
    json_object_del(document, "checksum");
    checksum_put(&(builder){0}, document);
    char *json = json_dumps(document, 0);
    json_decref(document);
    return json;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    piece pieces[MOST_SHARDS];
    char *mended[MOST_SHARDS];
    size_t count = split_input(data, size, pieces, MOST_SHARDS);
    merge(pieces, count);
    for (size_t i = 0; i < count; i++)
        if ((mended[i] = with_right_checksum(pieces[i])))
            pieces[i] = (piece){mended[i], strlen(mended[i])};
    merge(pieces, count);
    for (size_t i = 0; i < count; i++) free(mended[i]);
    return 0;
}

/* Up to three files of configuration. What is imported must be a scenario. */
#include "core/text.h"
#include "fuzz/fuzz.h"

enum { MOST_FILES = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[MOST_FILES] = {"a.yaml", "b.yaml", "c.yaml"};
    piece pieces[MOST_FILES];
    retrysim_import_input inputs[MOST_FILES];
    size_t count = split_input(data, size, pieces, MOST_FILES);
    for (size_t i = 0; i < count; i++)
        inputs[i] = (retrysim_import_input){names[i], pieces[i].bytes, pieces[i].length};

    for (int as_json = 0; as_json <= 1; as_json++) {
        text out = {0};
        retrysim_messages messages = {0};
        retrysim_import_options options = {.json = as_json};
        if (!accepted(retrysim_import(inputs, count, &options, text_as_sink(&out), &messages),
                      &messages))
            require(out.length == 0, "nothing is written for bad input", NULL);
        else if (!as_json)
            retrysim_scenario_free(load_own_output(text_string(&out)));
        text_finish(&out);
    }
    return 0;
}

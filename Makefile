# `make` builds build/retrysim and the library. MODE picks another kind of build, in build/MODE.
MODE ?= release
BUILD ?= $(if $(filter release,$(MODE)),build,build/$(MODE))

release_flags := -O2
debug_flags := -O0 -g
sanitize_flags := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
thread_flags := -O1 -g -fsanitize=thread

# No contraction and no errno from sqrt: results must not depend on the machine or on libm.
project_flags := -std=c17 -D_XOPEN_SOURCE=700 -Iinclude -Isim -ffp-contract=off -fno-math-errno
warnings := -Wall -Wextra -Wshadow -Werror
compile_flags = $(project_flags) $(warnings) $($(MODE)_flags) $(CPPFLAGS) $(CFLAGS)
libraries := -lyaml -ljansson -lcsv -lm -pthread

library_sources := $(filter-out sim/cli/% sim/web/%,$(wildcard sim/*/*.c))
cli_sources := $(wildcard sim/cli/*.c)
embedded_lists := examples presets pages
library_objects := $(library_sources:%.c=$(BUILD)/%.o) $(embedded_lists:%=$(BUILD)/embedded/%.o)
cli_objects := $(cli_sources:%.c=$(BUILD)/%.o)
support_objects := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
unit_tests := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/property/*.c))

.PHONY: all test unit-test cli-test clean
.SUFFIXES:
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/retrysim

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(compile_flags) -MMD -MP -c $< -o $@

examples_folder := scenarios
presets_folder := sim/presets
pages_folder := sim/web/page
files_in = $(sort $(if $(wildcard $(1)),$(shell find $(1) -type f)))
.SECONDEXPANSION:
$(embedded_lists:%=$(BUILD)/embedded/%.c): $(BUILD)/embedded/%.c: sim/core/embed.sh $$(call files_in,$$($$*_folder))
	@mkdir -p $(@D)
	@sh $< embedded_$* $($*_folder) $(filter-out $<,$^) >$@

$(BUILD)/embedded/%.o: $(BUILD)/embedded/%.c
	$(CC) $(compile_flags) -c $< -o $@

$(BUILD)/internal.a: $(library_objects)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/retrysim: $(cli_objects) $(BUILD)/internal.a
	$(CC) $(compile_flags) $(LDFLAGS) $^ $(libraries) -o $@

$(BUILD)/tests/%.o: CPPFLAGS += -Itests
$(BUILD)/support.a: $(support_objects)
	@rm -f $@
	@$(AR) rcs $@ $^

$(unit_tests): %: %.o $(BUILD)/support.a $(BUILD)/internal.a
	$(CC) $(compile_flags) $(LDFLAGS) $^ $(libraries) -lcmocka -o $@

test: unit-test cli-test
unit-test: $(unit_tests)
	@set -e; for test in $^; do $$test; done
cli-test: $(BUILD)/retrysim
	RETRYSIM=$(abspath $<) python3 -m unittest discover -s tests/cli

clean:
	rm -rf build

include $(wildcard sim/*/*.mk tests/*/*.mk)
-include $(library_objects:.o=.d) $(cli_objects:.o=.d) $(support_objects:.o=.d) $(unit_tests:=.d)

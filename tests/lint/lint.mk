# `make -j2 lint` runs the linters and type checkers; the browser's files have `make web-lint`.
code_named = $(call found_in,docs include sim tests,-name node_modules -prune -o -name '$(1)' -print)
tidy_targets = $(addsuffix .tidy,$(call code_named,*.c))

.PHONY: lint format
lint: $$(tidy_targets)
	clang-format --dry-run --Werror $(call code_named,*.[ch])
	flake8 $(call code_named,*.py)
	mypy --strict --cache-dir=$(BUILD)/mypy tests/bench
	shellcheck .ci/run $(call code_named,*.sh)

format:
	clang-format -i $(call code_named,*.[ch])

%.c.tidy: %.c
	$(call briefly,lint) clang-tidy --quiet $< -- $(project_flags) -Itests -fno-caret-diagnostics

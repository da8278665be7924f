# This build against four others: gcc and clang, each at -O0 and -O3.
other_builds := gcc-O0 gcc-O3 clang-O0 clang-O3

.PHONY: determinism-test $(other_builds)
determinism-test: $(BUILD)/retrysim $(other_builds)
	OTHER_BUILDS="$(other_builds:%=build/%/retrysim)" $(python_tests) tests/determinism

$(other_builds):
	@$(MAKE) --no-print-directory MODE=plain BUILD=build/$@ CC=$(firstword $(subst -, ,$@)) \
		CFLAGS=-$(lastword $(subst -, ,$@)) build/$@/retrysim

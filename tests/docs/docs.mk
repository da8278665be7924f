# `make docs-test PAGES=docs/ci.md` tests only that page.
.PHONY: docs-test
docs-test: $(BUILD)/retrysim
	$(python_tests) tests/docs

# `make docs-test PAGES=docs/ci.md` tests only that page.
.PHONY: docs-test
docs-test: $(BUILD)/retrysim $(BUILD)/libretrysim.so
	$(python_tests) tests/docs

# `make browser-test` opens the reports and the playground in the Chromium that is on PATH.
browser_modules := tests/browser/node_modules/.package-lock.json

.PHONY: browser-test
browser-test: $(BUILD)/retrysim build/playground.html $(browser_modules)
	RETRYSIM=$(abspath $<) node --test tests/browser/*.test.js

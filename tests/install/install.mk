# The archive and the clone are made from the last commit.
.PHONY: install-test
install-test: all
	$(python_tests) tests/install

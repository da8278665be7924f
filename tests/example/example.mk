# The example sees what a user's program sees: the public headers and the public library.
example := $(BUILD)/tests/example/retry_code_test

$(example).o: project_flags := -std=c17 -Iinclude
$(example): $(example).o $(BUILD)/libretrysim.a
	$(link) -lcmocka

test: $(example).run

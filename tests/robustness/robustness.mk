robustness := $(BUILD)/tests/robustness
rationed := malloc calloc realloc aligned_alloc strdup strndup

$(robustness)/allocation_test $(robustness)/threads_test: %: %.o $(robustness)/jobs.o \
		$(robustness)/product.o $(BUILD)/support.a $(BUILD)/internal.a
	$(link) -lcmocka

$(robustness)/allocation_test: private libraries := $(rationed:%=-Wl,--wrap=%) \
	-l:libyaml.a -l:libjansson.a -l:libcsv.a $(libraries)

.PHONY: robustness-test thread-test
test: robustness-test thread-test $(robustness)/allocation_test.run
thread-test: $(robustness)/threads_test.run
robustness-test: $(BUILD)/retrysim
	$(python_tests) tests/robustness

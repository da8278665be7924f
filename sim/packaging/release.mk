# Installing, the source archive and the Debian package.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
installer = sh sim/packaging/install.sh $@ '$(BUILD)' $(version) $(soname) '$(PREFIX)' '$(LIBDIR)' \
	'$(DESTDIR)'

.PHONY: install install-code uninstall dist deb
all: $(BUILD)/describe

install install-code: all
	@$(installer)

uninstall:
	@$(installer)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=retrysim-$(version)/ -o $(BUILD)/retrysim-$(version).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/root PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	sh sim/packaging/pack-deb.sh $(BUILD)/deb $(version) $(BUILD)

# Writes the man page and the completions from the command line's own tables.
$(BUILD)/describe: $(patsubst %.c,$(BUILD)/%.o,$(wildcard sim/packaging/*.c)) \
		$(filter-out %/main.o,$(cli_objects)) $(BUILD)/internal.a
	$(link)

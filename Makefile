# `make` builds build/rftop. `make help` lists the rest.
VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
ZSH_FUNCTIONS ?= site-functions
# Where apt installs pytest, it is for the system's own Python.
PYTHON ?= $(if $(wildcard /etc/debian_version),/usr/bin/python3,python3)

LIBRARIES := ncursesw libcjson yaml-0.1 libpcre2-8 libcrypto expat zlib
LOADED_LATER := libarchive libcurl
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wundef -Wvla -Wwrite-strings -Wpointer-arith -Wimplicit-fallthrough -Wno-missing-field-initializers \
	-Wno-overlength-strings $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),,-Wno-format-truncation)
# CI sets this to -Werror. A newer compiler's new warning must not stop a user's build.
WERROR ?=
CFLAGS ?= -O2 -g -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
HARDENING := -fstack-protector-strong -fPIE $(if $(filter Linux,$(shell uname)),-fstack-clash-protection)
LINK_HARDENING := $(if $(filter Linux,$(shell uname)),-pie -Wl$(shell echo ,-z,relro,-z,now,--as-needed))
PREPROCESS := -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 -DRFTOP_VERSION='"$(VERSION)"' \
	-DRFTOP_LIBARCHIVE_DIRECTORY='"$(shell pkg-config --variable=libdir libarchive 2>/dev/null)"' \
	-DRFTOP_LIBCURL_DIRECTORY='"$(shell pkg-config --variable=libdir libcurl 2>/dev/null)"' \
	-Isrc -I. -I$(BUILD)/generated $(CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell pkg-config --cflags $(LIBRARIES) $(LOADED_LATER) 2>/dev/null)))
COMPILE = $(CC) $(PREPROCESS) $(WARNINGS) $(WERROR) $(HARDENING) -pthread $(CFLAGS) -MMD -MP
EXPORTS := $(if $(filter Linux,$(shell uname)),-Xlinker --export-dynamic-symbol=_gnutls_global_init_skip)
LINK = $(CC) $(CFLAGS) -pthread $(LINK_HARDENING) $(EXPORTS) $(LDFLAGS)
LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -ldl $(if $(filter Darwin,$(shell uname -s)),-liconv)

SOURCES := $(sort $(shell find src $(wildcard tui) -name '*.c' ! -name main.c ! -path 'src/packaging/*'))
EMBEDDED := $(sort $(shell find src $(wildcard themes) -name '*.yaml' -o -name '*.in'))
COMMANDS := $(patsubst src/cli/cmd_%.c,%,$(filter src/cli/cmd_%.c,$(SOURCES)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/generated/embedded_files.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

# Rewrites a file only when its text changes, so that what depends on it is rebuilt only then.
update = mkdir -p $(@D) && echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@

.PHONY: all help run test unit e2e test-sanitized test-cluster test-packages fuzz fuzzers bench lint format install \
	uninstall deb dist portable clean packages print-flags FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/rftop

help:
	@echo "make                 build $(BUILD)/rftop; installs nothing"
	@sed -n 's/^## //p' Makefile

PACKAGES = CC='$(CC)' PYTHON='$(PYTHON)' sh src/packaging/packages.sh
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# Packages may have just been installed, so the building is done by a make that starts afresh.
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j% --jobserver%,$(MAKEFLAGS)),,-j$(JOBS))

packages:
	@$(PACKAGES) check build

## make run             install what is missing, build, and open the demo, or ARGS=job/NAME
run:
	@$(PACKAGES) install build
	+@$(AGAIN) all
	@$(BUILD)/rftop $(or $(ARGS),demo)

$(BUILD)/rftop: $(BUILD)/src/main.o $(BUILD)/librftop.a
	@echo "  LD $@" && $(LINK) -o $@ $^ $(LIBS)

$(BUILD)/librftop.a: $(OBJECTS) $(BUILD)/generated/inputs
	@rm -f $@ && $(AR) qcs $@ $(OBJECTS)

$(BUILD)/%.o: %.c | packages
	@mkdir -p $(@D)
	@echo "  CC $<" && $(COMPILE) -c -o $@ $<

$(BUILD)/generated/inputs: FORCE
	@$(call update,$(SOURCES) $(EMBEDDED))

$(BUILD)/generated/command_list.h: FORCE
	@$(call update,$(shell printf '\043')define EACH_COMMAND(X) $(patsubst %,X(%),$(COMMANDS)))

$(BUILD)/src/cli/command.o: $(BUILD)/generated/command_list.h

$(BUILD)/generated/embedded_files.o: src/base/embed.sh $(EMBEDDED) $(BUILD)/generated/inputs | packages
	@sh $< $(EMBEDDED) >$(@:.o=.c) && $(COMPILE) -c -o $@ $(@:.o=.c)

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(UNIT_SUPPORT) $(BUILD)/librftop.a
	@$(LINK) -o $@ $^ $(LIBS) -lcmocka

# No test may fall back on a default that reaches outside.
TEST_ENV := AWS_ENDPOINT_URL=http://127.0.0.1:9 AWS_EC2_METADATA_DISABLED=true RFTOP=$(abspath $(BUILD)/rftop)
PYTEST = $(TEST_ENV) $(PYTHON) -m pytest -q $(PYTEST_ARGS)
SANITIZED = BUILD=$(BUILD)/sanitized CC=clang \
	CFLAGS='-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))

## make test            install what is missing, and run the unit and end-to-end tests
test:
	@$(PACKAGES) install build test
	+@$(AGAIN) all $(UNIT_TESTS)
	+@$(AGAIN) unit
	+@$(AGAIN) e2e

unit: $(UNIT_TESTS)
	@failed=0; for test in $^; do $(TEST_ENV) $$test || failed=1; done; exit $$failed

e2e: $(BUILD)/rftop
	$(PYTEST) -n $$(($(JOBS) * 2)) tests/e2e

## make test-sanitized  the same tests, built by clang with ASan and UBSan
test-sanitized:
	+@$(AGAIN) $(SANITIZED) test

## make test-cluster    the tests on a real Kubernetes node, which they start; needs root
test-cluster: $(BUILD)/rftop portable
	tests/cluster/local-cluster install
	$(PYTEST) -n $$(($(JOBS) * 2)) tests/cluster

## make test-packages   use the .deb, the source tarball and the portable folder; needs root
test-packages: deb dist portable
	$(PYTEST) tests/packages

## make fuzz            run each fuzzer for FUZZ_SECONDS, or without that a short seeded run
fuzz:
	+@$(AGAIN) $(SANITIZED) fuzzers
	sh tests/fuzz/run.sh $(BUILD)/sanitized/tests/fuzz $(FUZZ_SECONDS)

fuzzers: $(FUZZERS)

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(UNIT_SUPPORT) $(BUILD)/librftop.a
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS) -lcmocka

## make bench           measure speed and memory beside the peers; BENCH='report screen' picks some
bench:
	@$(PACKAGES) install build test bench
	+@$(AGAIN) all
	$(TEST_ENV) $(PYTHON) tests/bench/run.py $(BENCH)

## make lint            run the formatter's check and every linter
lint: $(BUILD)/rftop
	@$(PACKAGES) check build test lint
	@JOBS=$(JOBS) BUILD=$(BUILD) sh tests/lint.sh $(PREPROCESS)

format:
	find src tui tests -name '*.[ch]' -exec clang-format -i {} +

# zsh and sh leave the tilde of PREFIX=~/.local as it is.
at_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(1))
DESTINATION = $(call at_home,$(DESTDIR))$(call at_home,$(PREFIX))
MANUALS := $(wildcard man/*.[157])
manual_path = share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
COMPLETIONS := bash:share/bash-completion/completions/rftop fish:share/fish/vendor_completions.d/rftop.fish \
	zsh:share/zsh/$(ZSH_FUNCTIONS)/_rftop
# Each is SOURCE:PATH under the prefix.
DATA = $(foreach manual,$(MANUALS),$(manual):$(call manual_path,$(manual))) \
	$(foreach each,$(COMPLETIONS),src/cli/completion.$(subst :,.in:,$(each)))

## make install         install under PREFIX (/usr/local) and DESTDIR; make uninstall removes it
install: $(BUILD)/rftop
	install -d "$(DESTINATION)/bin"
	install -m 755 $< "$(DESTINATION)/bin/rftop"
	ln -sf rftop "$(DESTINATION)/bin/kubectl-rftop"
	@for each in $(DATA); do to="$(DESTINATION)/$${each#*:}"; \
		install -d "$${to%/*}" && install -m 644 "$${each%%:*}" "$$to" || exit 1; done

uninstall:
	@for each in :bin/rftop :bin/kubectl-rftop $(DATA); do rm -f "$(DESTINATION)/$${each#*:}" || exit 1; done

## make deb             make build/rftop_VERSION_ARCH.deb
deb: $(BUILD)/rftop
	rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(BUILD)/deb PREFIX=/usr ZSH_FUNCTIONS=vendor-completions
	sh src/packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)

## make portable        make build/rftop-VERSION-linux-ARCH.tar.gz, which runs on any Linux with nothing installed
PORTABLE := $(BUILD)/rftop-$(VERSION)-linux-$(shell uname -m)
portable: $(PORTABLE).tar.gz

$(PORTABLE).tar.gz: $(BUILD)/portable-launcher $(BUILD)/portable-program src/packaging/portable/pack.sh $(MANUALS)
	rm -rf $(PORTABLE)
	@$(MAKE) -s install DESTDIR=$(PORTABLE) PREFIX=
	CC='$(CC)' sh src/packaging/portable/pack.sh $(PORTABLE) $(BUILD)/portable-launcher $(BUILD)/portable-program

$(BUILD)/portable-launcher: $(BUILD)/src/packaging/portable/launcher.o
	@echo "  LD $@" && $(CC) $(CFLAGS) -static-pie -o $@ $^

$(BUILD)/portable-program: $(BUILD)/src/main.o $(BUILD)/src/packaging/portable/host.o $(BUILD)/librftop.a
	@echo "  LD $@" && $(LINK) -o $@ $^ $(LIBS)

## make dist            make build/rftop-VERSION.tar.gz from the last commit
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=rftop-$(VERSION)/ -o $(BUILD)/rftop-$(VERSION).tar.gz HEAD

print-flags: $(BUILD)/generated/command_list.h
	@echo $(PREPROCESS)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(BUILD)/src/main.d $(UNIT_TESTS:=.d) $(UNIT_SUPPORT:.o=.d) $(FUZZERS:=.d)

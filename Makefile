# `make` builds build/rftop. `make help` lists the rest.
VERSION := 0.1.0
BUILD ?= build
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

LIBRARIES := ncursesw libcurl libcjson yaml-0.1 libpcre2-8 libcrypto expat libarchive
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wundef -Wvla -Wwrite-strings -Wpointer-arith -Wimplicit-fallthrough -Wno-missing-field-initializers \
	-Wno-overlength-strings $(if $(findstring clang,$(shell $(CC) --version)),,-Wno-format-truncation)
WERROR ?= -Werror
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
HARDENING := -fstack-protector-strong -fPIE
LINK_HARDENING := $(if $(filter Linux,$(shell uname)),-pie -Wl$(shell echo ,-z,relro,-z,now,--as-needed))
PREPROCESS := -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 -DRFTOP_VERSION='"$(VERSION)"' \
	-Isrc -I. -I$(BUILD)/generated $(CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)))
COMPILE = $(CC) $(PREPROCESS) $(WARNINGS) $(WERROR) $(HARDENING) -pthread $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) -pthread $(LINK_HARDENING) $(LDFLAGS)
LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm

SOURCES := $(sort $(shell find src $(wildcard tui) -name '*.c' ! -name main.c))
EMBEDDED := $(sort $(shell find src $(wildcard themes) -name '*.yaml' -o -name '*.in'))
COMMANDS := $(patsubst src/cli/cmd_%.c,%,$(filter src/cli/cmd_%.c,$(SOURCES)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/generated/embedded_files.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

# Rewrites a file only when its text changes, so that what depends on it is rebuilt only then.
update = mkdir -p $(@D) && echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@

.PHONY: all clean unit e2e print-flags FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/rftop

$(BUILD)/rftop: $(BUILD)/src/main.o $(BUILD)/librftop.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/librftop.a: $(OBJECTS) $(BUILD)/generated/inputs
	@rm -f $@ && $(AR) qcs $@ $(OBJECTS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<" && $(COMPILE) -c -o $@ $<

$(BUILD)/generated/inputs: FORCE
	@$(call update,$(SOURCES) $(EMBEDDED))

$(BUILD)/generated/command_list.h: FORCE
	@$(call update,$(shell printf '\043')define EACH_COMMAND(X) $(patsubst %,X(%),$(COMMANDS)))

$(BUILD)/src/cli/command.o: $(BUILD)/generated/command_list.h

$(BUILD)/generated/embedded_files.o: src/base/embed.sh $(EMBEDDED) $(BUILD)/generated/inputs
	@sh $< $(EMBEDDED) >$(@:.o=.c) && $(COMPILE) -c -o $@ $(@:.o=.c)

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(UNIT_SUPPORT) $(BUILD)/librftop.a
	@$(LINK) -o $@ $^ $(LIBS) -lcmocka

# No test may fall back on a default that reaches outside.
TEST_ENV := AWS_ENDPOINT_URL=http://127.0.0.1:9 AWS_EC2_METADATA_DISABLED=true RFTOP=$(abspath $(BUILD)/rftop)

unit: $(UNIT_TESTS)
	@failed=0; for test in $^; do $(TEST_ENV) $$test || failed=1; done; exit $$failed

e2e: $(BUILD)/rftop
	$(TEST_ENV) $(PYTHON) -m pytest -q tests/e2e $(PYTEST_ARGS)

print-flags: $(BUILD)/generated/command_list.h
	@echo $(PREPROCESS)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(BUILD)/src/main.d $(UNIT_TESTS:=.d) $(UNIT_SUPPORT:.o=.d)

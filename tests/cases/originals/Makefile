# Build rules for the tidelog daemon and its control tool.

PREFIX  ?= /usr/local
BUILD   := build
VERSION := $(shell git describe --tags --always)

CC      ?= cc
CFLAGS  += -std=c11 -Wall -Wextra
CFLAGS  += -DVERSION=\"$(VERSION)\"
LDLIBS  += -lpthread

ifeq ($(DEBUG),1)
CFLAGS  += -O0 -g
else
CFLAGS  += -O2
endif

DAEMON_SRC := \
	src/daemon.c \
	src/segment.c \
	src/index.c \
	src/util.c

CTL_SRC := \
	src/ctl.c \
	src/index.c \
	src/util.c

DAEMON_OBJ := $(DAEMON_SRC:src/%.c=$(BUILD)/%.o)
CTL_OBJ    := $(CTL_SRC:src/%.c=$(BUILD)/%.o)

.PHONY: all test docs upload install uninstall clean

all: $(BUILD)/tidelogd $(BUILD)/tidectl

$(BUILD)/tidelogd: $(DAEMON_OBJ)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tidectl: $(CTL_OBJ)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

test: all
	@for t in tests/*.sh; do \
		echo "== $$t"; \
		sh $$t || exit 1; \
	done

docs:
	@mkdir -p $(BUILD)/man
	scdoc < doc/tidelogd.8.scd > $(BUILD)/man/tidelogd.8
	scdoc < doc/tidectl.1.scd > $(BUILD)/man/tidectl.1

# Superseded by the release workflow.
upload: all
	tar czf tidelog-$(VERSION).tgz -C $(BUILD) tidelogd tidectl
	cp tidelog-$(VERSION).tgz /srv/releases/

install: all
	install -d $(DESTDIR)$(PREFIX)/bin
	install -m 755 $(BUILD)/tidelogd $(DESTDIR)$(PREFIX)/bin
	install -m 755 $(BUILD)/tidectl $(DESTDIR)$(PREFIX)/bin

uninstall:
	$(RM) $(DESTDIR)$(PREFIX)/bin/tidelogd
	$(RM) $(DESTDIR)$(PREFIX)/bin/tidectl

clean:
	$(RM) -r $(BUILD)

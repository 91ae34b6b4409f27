# Rules for makefiles that were written for BrookGPU's file of this name. docs/compatibility.md lists
# the variables that such a makefile sets before it includes this one.
brook_tree := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
ROOTDIR ?= .
BROOKDIR ?= $(brook_tree)

BIN := bin
BINDIR := $(ROOTDIR)/$(BIN)
OBJDIR := built
INCLUDEDIR := $(BROOKDIR)/include
BRCC = $(BROOKDIR)/bin/brcc
ECHO := echo
MKDIR := mkdir -p

include $(brook_tree)/config/DetectOS.mk
include $(brook_tree)/config/$(OS).mk

CFLAGS += $(addprefix -I,. $(INCLUDEDIR) $(EXTRAINCLUDEDIR))
CFLAGS += $(if $(RELEASE),$(C_RELEASE_FLAG),$(C_DEBUG_FLAG))
LDFLAGS += -L$(BROOKDIR)/bin $(addprefix -l,$(LIBRARIES) $(SYSTEM_LIBS))
OBJS := $(FILES:%=$(OBJDIR)/%.o)

ifdef STATIC_LIBRARY
BINARY_NAME := $(STATIC_LIBRARY)
BINARY := lib$(STATIC_LIBRARY).a
else ifdef SHARED_LIBRARY
BINARY_NAME := $(SHARED_LIBRARY)
BINARY := lib$(SHARED_LIBRARY).so
CFLAGS += $(C_SHARED_FLAG)
LDFLAGS += $(LD_SHARED_FLAG)
else ifdef EXECUTABLE
BINARY_NAME := $(EXECUTABLE)
BINARY := $(EXECUTABLE)
endif

.PHONY: all arch makedirs release run regression clean $(SUBDIRS)
.PRECIOUS: $(OBJDIR)/%.cpp
ifndef VERBOSE
.SILENT:
endif

all: $(SUBDIRS) $(if $(BINARY),arch)

$(SUBDIRS):
	$(MAKE) -C $@

release:
	$(MAKE) RELEASE=1

run: arch
	$(BINDIR)/$(BINARY) $(args)

ifdef REGRESSIONDIRS
regression:
	status=0; for each in $(REGRESSIONDIRS); do $(MAKE) -C $$each $@ || status=1; done; exit $$status
else
regression: arch
	$(BINDIR)/$(BINARY) | diff -w $(BINARY_NAME).gold -
	echo "$(BINARY_NAME) passed"
endif

clean:
	for each in $(SUBDIRS); do $(MAKE) -C $$each $@ || exit; done
	rm -rf $(if $(BINARY),$(OBJDIR) $(BINDIR)/$(BINARY)) $(SLOP)

makedirs:
	mkdir -p $(OBJDIR) $(BINDIR)

ifdef BINARY
arch: $(BINDIR)/$(BINARY) $(POSTCOMP)
$(OBJS): | $(PRECOMP)
$(POSTCOMP): | $(BINDIR)/$(BINARY)

$(BINDIR)/$(BINARY): $(ADDITIONAL_DEPENDANCIES) $(OBJS) | makedirs
	echo "Building $@"
ifdef STATIC_LIBRARY
	$(AR) $(ARFLAGS) $@ $(OBJS)
	$(RANLIB) $@
else
	$(LD) -o $@ $(OBJS) $(LDFLAGS)
endif
endif

# A name in FILES may have a folder, so each rule makes its own.
define brook_begin
mkdir -p $(@D)
echo $<
endef

define brook_compile
$(brook_begin)
$(CC) $(CFLAGS) -o $@ $(C_COMPILE_FLAG) $<
endef

define brook_translate
$(brook_begin)
$(BRCC) $(BRCCFLAGS) -o $(basename $@) $<
endef

define brook_preprocess_and_translate
$(brook_begin)
$(CPP) -MMD -MP -MF $1.d -MT $@ $< > $1
$(BRCC) $(BRCCFLAGS) -o $(basename $@) $1
endef

$(OBJDIR)/%.o: %.c
	$(brook_compile)
$(OBJDIR)/%.o: %.cpp
	$(brook_compile)
$(OBJDIR)/%.o: $(OBJDIR)/%.cpp
	$(brook_compile)
$(OBJDIR)/%.cpp: %.br
	$(brook_translate)
$(OBJDIR)/%.hpp: %.brh
	$(brook_translate)

# These two go through cpp first.
$(OBJDIR)/%.cpp: %.bri
	$(call brook_preprocess_and_translate,$(OBJDIR)/$*.br)
$(OBJDIR)/%.hpp: %.brhi
	$(call brook_preprocess_and_translate,$(OBJDIR)/$*.brh)

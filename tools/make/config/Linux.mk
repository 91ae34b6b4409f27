# The tools and flags, under the names that BrookGPU's makefiles use. This file serves our common.mk,
# and also a program's own copy of BrookGPU's.
CC := $(CXX)
LD := $(CXX)
CPP := cpp
AR := ar
ARFLAGS := -rc
RANLIB := ranlib
PERL := perl

OBJSUFFIX := .o
BINSUFFIX :=
LIBPREFIX := lib
STATIC_LIBSUFFIX := .a
SHARED_LIBSUFFIX := .so

# Makefiles write these against their neighbours, so some end in a space.
brook_space := $(subst ,, )
C_INCLUDE_FLAG := -I
C_OUTPUT_FLAG := $(brook_space)-o$(brook_space)
C_COMPILE_FLAG = -c -MMD -MP -MF $@.d
C_DEBUG_FLAG := -g
C_RELEASE_FLAG := -O2
C_SHARED_FLAG := -fPIC
LD_LIBDIR_FLAG := -L
LD_OUTPUT_FLAG := -o$(brook_space)
LD_LIBLINK_PREFIX := -l
LD_SHARED_FLAG := -shared

RUNTIME_LIBS := brook
LDFLAGS += -pthread

# The compilers list each file's headers as they go. So the script with which BrookGPU's common.mk
# scans for them, as `$(PERL) $(FASTDEPS) ...`, has nothing to do.
FASTDEPS := -e 1 --
ifndef brook_has_dependencies
brook_has_dependencies := yes
BRCCFLAGS += -MD
brook_goal := $(.DEFAULT_GOAL)
-include $(wildcard built/*.d)
.DEFAULT_GOAL := $(brook_goal)
endif

#pragma once

#include <string_view>

/// Defines a view of a file's bytes. They go into the program, which also runs where the file is
/// not.
#define INCLUDE_FILE(name, path)                                                                   \
    __asm__(".pushsection .rodata\n" #name "Begin: .incbin \"" path "\"\n" #name                   \
            "End:\n.popsection");                                                                  \
    extern "C" __attribute__((visibility("hidden"))) const char name##Begin[], name##End[];        \
    const std::string_view name(name##Begin, name##End)

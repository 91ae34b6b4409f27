// Drives LLVM, from mapped entry points to x86-64 assembly.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/isa.h"

#include <span>

namespace brook::cpu {

struct Module {
    std::span<const codegen::Entry> entries; ///< Simplified.
    const Isa& isa;
    bool fastMath = false;
    /// Keeps the symbols and labels of one file apart from those of another.
    std::string_view tag;
};

std::string symbolOf(const std::string& entryName, const Isa& isa, std::string_view tag);

/// Optimised LLVM IR, as text.
std::string toLlvm(const Module& module);

/// Text for a file-scope `asm`, which leaves the assembler's section as it found it.
std::string toAssembly(const Module& module);

} // namespace brook::cpu

// Drives LLVM, from mapped entry points to x86-64 objects. Several threads may do so at once.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/isa.h"

#include <span>

namespace brook::cpu {

/// What goes into one object.
struct Unit {
    std::span<const codegen::Entry> entries; ///< Simplified.
    const Isa& isa;
    bool fastMath = false;
};

std::string symbolOf(const std::string& entryName, const Isa& isa);

/// Optimised LLVM IR, as text.
std::string toLlvm(const Unit& unit);

/// The bytes of an ELF object.
std::string toObject(const Unit& unit);

} // namespace brook::cpu

// The one printer for the C family. It holds no policy: the passes have defined every edge case.
#pragma once

#include "codegen/common/language.h"
#include "codegen/common/plan.h"
#include "ir/formula.h"

#include <map>
#include <span>

namespace brook::emit {

using codegen::Language;

struct PrintOptions {
    Language language = Language::Cpp;
    bool argumentsInMemory = true;
    /// Constant tables are read from a last parameter, which points to `packTables`' bytes.
    bool tablesInMemory = false;
    /// Keeps the device's compiler from seeing the values of float constants. OpenCL only.
    bool hidesConstants = false;
    /// If given, a debugger sees the lines and the variables of this kernel's source. C++ only.
    const ir::Kernel* source = nullptr;
};

/// What must precede the entry points of a source file.
std::string preludeOf(Language language, bool fastMath);
/// What must follow them, in C++.
std::string_view cppEpilogue();

/// A function's constant tables as one block of memory.
struct PackedTables {
    std::vector<std::byte> bytes;
    std::map<int, size_t> offsets; ///< By variable.
};
PackedTables packTables(const ir::Function& function);

std::string printEntry(const codegen::Entry& entry, const PrintOptions& options);
/// As a function with its name. Its rare formula must come before it.
std::string printFormula(const ir::Formula& formula, std::string_view qualifiers,
                         const PrintOptions& options);

} // namespace brook::emit

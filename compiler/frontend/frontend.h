// From a Brook file to its kernels in IR, and to what the host rewriter needs of its text.
#pragma once

#include "frontend/scan/generic.h"
#include "frontend/scan/placement.h"
#include "frontend/scan/source_file.h"
#include "ir/ir.h"

#include <map>

namespace llvm {
class raw_ostream;
}

namespace brook::frontend {

struct Program {
    std::vector<ir::Kernel> kernels; ///< With the instances of generic ones.
    /// The kernels for which the file has only a prototype.
    std::vector<ir::Kernel> declaredKernels;
    std::vector<Generic> generics;
    /// By the qualified name of each kernel, prototype and generic. Instances have no entry.
    std::map<std::string, Placement> placements;
    SourceFile source;
    KernelTextMap kernelText;
    /// C++ that declares the file's own types, as far as the kernels' parameters name them.
    std::string interfaceTypes;
    bool sharesFunctions = false; ///< Kernels call functions of the host.
    /// The generic kernels that a module could have instances of, without those instances.
    std::vector<Generic> templates{};
};

/// Gives nothing after an error. Errors and warnings go to `messages`.
std::optional<Program> compile(const std::string& path, const std::string& text,
                               const Options& options, llvm::raw_ostream& messages);

} // namespace brook::frontend

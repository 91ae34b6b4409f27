// From a Brook file to its kernels in IR, and to what the host rewriter needs of its text.
#pragma once

#include "frontend/generic.h"
#include "ir/ir.h"

namespace llvm {
class raw_ostream;
}

namespace brook::frontend {

struct Options {
    std::vector<std::string> includeFolders;
    std::vector<std::string> macros; ///< NAME or NAME=VALUE.
    bool warningsAreErrors = false;
};

struct SourceFile {
    struct Range {
        size_t firstToken = 0; ///< Both are the offsets at which tokens start.
        size_t lastToken = 0;
    };

    std::string path;
    std::string text;
    std::vector<Range> kernels{};
    std::vector<SourceFile> includes{};

    // Of an included file.
    size_t directiveOffset = 0; ///< Somewhere in the #include.
    std::string includerName{}; ///< With `includerLine`, as #line has left them.
    int includerLine = 0;
    bool isRepeat = false; ///< It was included before, and has no text this time.
};

struct Program {
    std::vector<ir::Kernel> kernels; ///< With the instances of generic ones.
    /// Those with a prototype only. They have no body.
    std::vector<ir::Kernel> declaredKernels;
    std::vector<Generic> generics;
    SourceFile source;
    /// C++ that declares the file's own types, as far as the kernels' parameters name them.
    std::string interfaceTypes;
};

/// Gives nothing after an error. Errors and warnings go to `messages`.
std::optional<Program> compile(const std::string& path, const std::string& text,
                               const Options& options, llvm::raw_ostream& messages);

} // namespace brook::frontend

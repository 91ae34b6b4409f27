// From a Brook file to its kernels in IR, and to what the host rewriter needs of its text.
#pragma once

#include "frontend/scan/generic.h"
#include "frontend/scan/placement.h"
#include "ir/ir.h"

#include <map>

namespace llvm {
class raw_ostream;
}

namespace brook::frontend {

struct Options {
    std::vector<std::string> includeFolders;
    std::vector<std::string> macros; ///< NAME or NAME=VALUE.
    bool warningsAreErrors = false;
};

/// From `begin` up to `end`, which is left out.
struct Interval {
    size_t begin = 0;
    size_t end = 0;
};

/// The name under which KernelTextMap counts the uses of `#pragma pack`.
inline constexpr const char* packPragma = "#pragma pack";

/// What the kernels are made of, by the numbers of the preprocessed tokens.
struct KernelTextMap {
    std::vector<Interval> kernels;
    std::vector<Interval> declarations; ///< Of the types and constants that kernels use.
    /// For each word in that text, and each macro that was expanded there: its last place.
    std::map<std::string, size_t> lastUses;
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
    /// The preprocessed tokens that each #if and its arms gave, by the offset of its keyword.
    std::map<size_t, Interval> conditionals{};
    std::vector<Interval> skipped{}; ///< The offsets of the arms that were not taken.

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
    /// By the names of all those, which hold their namespaces. Instances have none of their own.
    std::map<std::string, Placement> placements;
    SourceFile source;
    KernelTextMap kernelText;
    /// C++ that declares the file's own types, as far as the kernels' parameters name them.
    std::string interfaceTypes;
};

/// Gives nothing after an error. Errors and warnings go to `messages`.
std::optional<Program> compile(const std::string& path, const std::string& text,
                               const Options& options, llvm::raw_ostream& messages);

} // namespace brook::frontend

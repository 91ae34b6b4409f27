// What the front end is told, and what its preprocessor records of the files that it reads.
#pragma once

#include "ir/ir.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace brook::frontend {

struct Options {
    std::vector<std::string> includeFolders;
    std::vector<std::string> macros; ///< NAME or NAME=VALUE.
    std::string brookFolder{};       ///< The one that holds Brook's own headers, as `brook/...`.
    bool warningsAreErrors = false;
    ir::PassObserver observer{}; ///< Every kernel gets it.
};

/// The half-open range [begin, end).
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
    // In the functions that kernels share with the host, by the offsets of tokens.
    /// What replaces the name of a built-in, with any qualifiers.
    std::map<size_t, std::string> builtinNames{};
    std::map<size_t, std::set<std::string>> builtinsOfBodies{}; ///< By a template's opening brace.

    // The rest is set only for an included file.
    size_t directiveOffset = 0; ///< Somewhere in the #include.
    std::string includerName{}; ///< With `includerLine`, as #line has left them.
    int includerLine = 0;
    bool isRepeat = false; ///< It was included before, and has no text this time.
};

} // namespace brook::frontend

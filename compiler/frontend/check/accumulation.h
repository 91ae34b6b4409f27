// Runs a reduction's body on terms in place of numbers. See the Note in reduction_terms.h.
#pragma once

#include "frontend/check/reduction_terms.h"

#include <set>

namespace brook::frontend {

/// An operand of an instruction that depends on the results.
struct ResultUse {
    int column = 0;
    bool isSecond = false;
};

struct Misuses {
    bool reachesOutput = false; ///< An output, a scatter or a message depends on a result.
    bool endsLoop = false;      ///< A result decides when a loop ends.
};

/// What running a body has shown. Its terms point into that body.
struct Trace {
    Terms terms;
    /// For each field of each result in turn, a Running term of that very field, or `other`.
    std::vector<Terms::Id> fields{};
    Misuses misuses{};
    /// Of the comparisons and the merges, by their first values.
    std::map<ir::Value, ResultUse> uses{};
    /// The first values of the calls between boundaries whose every value has a known meaning.
    std::set<ir::Value> followedCalls{};
};

/// `block` is the function's body, or dead code that was taken out of it.
Trace traceResults(const ir::Function& function, const ir::Block& block,
                   std::span<const ir::Parameter> parameters);

} // namespace brook::frontend

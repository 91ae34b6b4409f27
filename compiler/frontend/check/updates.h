// Sorts the scalars of a kernel's results by how its body updates them. They are numbered as
// fields, one result after another.
#pragma once

#include "frontend/check/accumulation.h"
#include "frontend/check/merges.h"

namespace brook::frontend {

/// `r = r op e`
struct Accumulation {
    int field = 0;
    ir::Op op = ir::Op::Add;
    /// Every position applies the operator itself, so it may start from a value such as NaN.
    bool isUnconditional = false;
    bool isOfTruths = false; ///< As in `r = r || c`, whatever the type of r.
};

/// `if (e < best) { best = e; at = i; }`
struct ResultChoice {
    struct Follower {
        int field = 0;
        bool isFlag = false; ///< It is only ever set to 1.
    };

    int leader = 0; ///< The field that is compared.
    ir::Op op = ir::Op::Min;
    bool takesTies = false;
    std::vector<Follower> followers{};
    /// A follower that is -1 only until the first update, if there is one. It spares a flag.
    int marker = -1;
};

/// `r = f(r, e)`
struct Merging {
    std::vector<int> fields;
    /// As that of a merge, but it takes the earlier value first, and reads constants by itself.
    ir::Function function;
};

struct Updates {
    ir::Function body; ///< In which `uses` are found. It may have merges, and has no boundaries.
    Merges merges{};
    std::map<ir::Value, ResultUse> uses{};
    std::vector<Accumulation> accumulations{};
    std::vector<ResultChoice> choices{};
    std::vector<Merging> mergings{};
    /// The first field whose updates have none of those forms. If there is one, the rest is void.
    std::optional<int> faultyField{};
    Misuses misuses{};
    /// The body could as well be a general reduction: it is like `r = r + a + 1`, or it is a choice
    /// or a merge that takes the input as it is.
    bool isAmbiguous = false;
};

Updates findUpdates(const Routine& routine);

} // namespace brook::frontend

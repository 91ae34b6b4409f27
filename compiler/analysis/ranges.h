// Interval analysis: the range of each integer at each point of a function, from its definition,
// the conditions around it, and the direction in which a loop's counter moves.
//
// A range always has numbers for its ends. It may also have bounds that are polynomials in symbols,
// such as `n - 1` for a constant `n` that is known only at run time. Such a bound holds only under
// its assumptions, which the host can check before a launch.
#pragma once

#include "analysis/polynomial.h"
#include "ir/ir.h"

#include <set>

namespace brook::analysis {

/// Holds any value of any integer type.
__extension__ using Wide = __int128;

/// Each says that a polynomial in the symbols is not negative.
using Assumptions = std::set<Polynomial>;

struct Bound {
    Polynomial value;
    Assumptions needs{};
};

struct Range {
    Wide low = 0;
    Wide high = 0;
    // The tighter bounds tend to come first.
    std::vector<Bound> lows{};
    std::vector<Bound> highs{};

    static Range ofType(ir::Scalar type);
    static Range ofConstant(ir::Constant value);
    /// An int that equals the symbol.
    static Range ofSymbol(Atom symbol, int64_t least = INT32_MIN);
};

/// The polynomial's value in a typical call, in which all sizes are large and alike. It only
/// decides what is worth assuming.
double typicalValueOf(const Polynomial& polynomial);

/// What must be assumed for the range to start at `least` or above, if that is likely to hold.
std::optional<Assumptions> proveAtLeast(const Range& range, int64_t least);
/// The same for it to end below `extent`.
std::optional<Assumptions> proveBelow(const Range& range, Atom extent);

/// Refers to the function's instructions by address.
class Ranges {
public:
    /// Gives the range of a result that comes from outside the function, if anything is known.
    using Source = std::function<std::optional<Range>(const ir::Instruction&, size_t result)>;
    using Visit = std::function<void(const ir::Instruction&)>;

    Ranges(const ir::Function& function, Source source);

    /// Calls `visit` for each instruction in order. The other functions answer for that point.
    void scan(const Visit& visit);

    /// Null for a constant.
    const ir::Instruction* definitionOf(ir::Value value) const { return definitions_[value.id]; }

    /// Of an integer or a bool.
    Range of(ir::Value value);
    /// The same as a few ranges, which keeps apart the two ends of an index that wraps around, and
    /// the steps of a short loop with a long stride.
    std::vector<Range> piecesOf(ir::Value value);
    /// What must be assumed for an add, sub or mul not to wrap around.
    std::optional<Assumptions> proveNoWrap(const ir::Instruction& arithmetic);

private:
    /// What a variable holds: one value, or one of two by a condition.
    struct Held {
        ir::Value whenTrue;
        ir::Value condition{};
        ir::Value whenFalse{};
    };

    /// The value lies in the range, or else differs from the range's one value.
    struct Fact {
        ir::Value value;
        Range range;
        bool differs = false;
    };

    void scanBlock(const ir::Block& block, const Visit& visit);
    void scanIf(const ir::Instruction& branch, const Visit& visit);
    void scanLoop(const ir::Instruction& loop, const Visit& visit);
    void findCounter(const ir::Block& loop, const ir::Instruction& store);
    void forgetWhatChanges(const ir::Instruction& control);

    void assume(ir::Value condition, bool holds, int depth = 0);
    void assumeOrder(ir::Value lower, ir::Value higher, int gap);
    void addFact(Fact fact);
    void dropFactsFrom(size_t first);

    Range find(ir::Value value);
    Range compute(ir::Value value);
    Range choice(const Held& held);
    std::vector<Range> findPieces(ir::Value value, int depth);
    std::vector<Range> piecesOfChoice(const Held& held, int depth);

    const ir::Function& function_;
    Source source_;
    std::vector<const ir::Instruction*> definitions_;
    std::map<int, Held> held_;      ///< By variable.
    std::map<int, Range> counters_; ///< By variable, for the loops around this point.
    // What was known of each `get` when it ran.
    std::map<ir::Value, Held> gotten_;
    std::map<ir::Value, Range> gottenCounters_;
    std::vector<Fact> facts_;
    std::map<ir::Value, Range> found_; ///< Under the present facts.
    int stepsLeft_ = 0;                ///< Of one question, which keeps the whole scan linear.
    int piecesLeft_ = 0;               ///< The same for the values that `piecesOf` takes apart.
};

} // namespace brook::analysis

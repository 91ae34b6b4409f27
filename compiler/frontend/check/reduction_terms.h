// What a value in a reduction's body is, as a function of the result so far.
//
// Note: reading a body as accumulating. Say that the body leaves `r op e` in the result, whatever r
// was. Then running it with op's identity for r gives e, the position's contribution, and the body
// needs no rewriting. So each value only has to be sorted into the kinds below. Equal expressions
// share one term, which is how `if (e > r) r = e` is seen to name the same e twice.
//
// Note: joint updates. In `if (e < best) { best = e; at = i; }` and in `r = f(r, e)`, several
// scalars must change together or not at all. So each Running term has a *history*, a number that
// stands for the updates that it has been through and the conditions that chose them. Scalars with
// equal histories have been updated together on every path. History 0 is that of the old result.
#pragma once

#include "ir/ir.h"

#include <deque>
#include <map>
#include <span>

namespace brook::frontend {

class Terms {
public:
    using Id = int;
    enum class Kind : uint8_t {
        Free,    ///< It does not depend on the result.
        Running, ///< One scalar of the result, perhaps joined with free values.
        Test,    ///< A truth value that is made of comparisons with the result.
        Either,  ///< One of its first two operands, by the third, which is a free condition.
        Other,
    };

    struct Running {
        int column = 0;   ///< The first field of the results that its IR variable holds.
        ir::Scalar own{}; ///< That variable's type.
        Id index = -1;    ///< Of the element, if the variable is an array.
        int filled = -1;  ///< Of an array that is being copied: how many elements it has.
        std::optional<ir::Op> op{};
        bool isUnconditional = false;
        bool isByComparing = false; ///< As in `if (e > r) r = e`.
        bool isJoinedSinceStore = false;
        bool holdsInput = false;
        bool holdsFunctionOfInput = false; ///< It holds more than the plain input, taken once.
        bool isTruth = false;              ///< It has been compared with zero.
        bool isReordered = false;          ///< A signed value has been read as unsigned.
        bool takesTies = false;            ///< As in `if (e >= r) r = e`.
        bool keepsTies = false;            ///< As in `if (e > r) r = e`.
        int leader = -1;                 ///< The column whose comparison says when it is replaced.
        bool isMoreThanFlag = false;     ///< It is replaced with something other than 1.
        bool isMoreThanPosition = false; ///< The same for a coordinate of the position.
        int merge = -1;                  ///< Among `mergeUses`.

        bool operator==(const Running&) const = default;
    };

    struct Term {
        Kind kind = Kind::Other;
        ir::Scalar type{};
        std::optional<ir::Op> op{}; ///< With `operands`, what made it.
        std::vector<Id> operands{};
        std::optional<ir::Constant> constant{};
        bool readsInput = false;
        bool isUniform = false; ///< It is the same at every position.
        /// Of a free term that one instruction computes, and which of its results it is.
        const ir::Instruction* source = nullptr;
        size_t result = 0;
        Running running{};
        int history = -1;
        bool isPlain = false; ///< Its one update took the same field of the input, as it is.
    };

    /// The updates `r = f(r, e)` that have one f.
    struct MergeUse {
        int function = 0;
        bool isSecond = false; ///< They are `r = f(e, r)`.
        std::vector<int> columns;
        std::vector<Id> further;

        bool operator==(const MergeUse&) const = default;
    };

    static constexpr Id other = 0;

    explicit Terms(std::span<const ir::Parameter> parameters);

    const Term& operator[](Id id) const { return terms_[id]; }
    bool is(Id id, Kind kind) const { return terms_[id].kind == kind; }

    Id constant(ir::Constant value);
    /// A free value that equals no other.
    Id unknown(ir::Scalar type);
    /// Unless it is given a history, it gets one that equals no other.
    Id running(ir::Scalar type, const Running& state, std::optional<int> history = {},
               bool isPlain = false);
    /// That of a term which has one of two histories, as the free condition `cause` says.
    int historyOf(Id cause, int first, int second);
    /// One result of a pure instruction. Outside all branches, `isAlwaysRun` is true.
    Id apply(const ir::Instruction& instruction, size_t result, ir::Scalar type,
             const std::vector<Id>& operands, bool isAlwaysRun);
    /// All results of a merge that has an operand which is not free.
    std::vector<Id> applyMerge(const ir::Instruction& merge, const std::vector<Id>& operands);
    Id choose(Id condition, Id whenTrue, Id whenFalse);
    /// One of the two, by a free condition.
    Id either(Id cause, Id first, Id second);
    /// The same, but only what both have in common is kept.
    Id merge(Id cause, Id first, Id second);

    /// By column: the operator of an update that changes nothing, such as `*= 1`.
    std::map<int, ir::Op> idleOps;
    bool joinsTwiceAtOnce = false;
    bool chainsFunctionOfInput = false;
    std::vector<MergeUse> mergeUses;

private:
    Id add(Term term);
    Id shared(ir::Op op, std::array<int, 3> details, ir::Scalar type,
              const std::vector<Id>& operands, Kind kind);
    Id convert(Id value, ir::Scalar type);
    Id join(ir::Op op, Id left, Id right, bool isAlwaysRun);
    Id chooseByTest(Id test, Id whenTrue, Id whenFalse);
    Id chooseByOrder(Id test, Id whenTrue, Id whenFalse);
    Id chooseByTruth(Id truth, Id whenTrue, Id whenFalse);
    Id withoutWidening(Id value) const;
    bool isValueOf(Id assigned, Id compared) const;
    bool isTruth(Id value, bool truth) const;

    // joint_updates.cpp
    Id follow(Id leader, Id kept, Id taken, int history);
    bool isWhole(Id value) const;
    bool isExactly(Id assigned, Id compared) const;
    bool isPlainUpdate(Id old, Id operand) const;

    std::span<const ir::Parameter> parameters_;
    int input_; ///< The parameter, if there is only one.
    int lastHistory_ = 0;
    std::map<std::array<int, 3>, int> histories_;
    std::deque<Term> terms_{1};
    std::map<ir::Constant, Id> constants_;
    std::map<std::tuple<ir::Op, std::array<int, 3>, ir::Scalar, std::vector<Id>>, Id> shared_;
    std::map<std::array<Id, 3>, Id> choices_;
};

} // namespace brook::frontend

// What a value in a reduction's body is, as a function of the result so far.
//
// Note: reading a body as accumulating. Say that the body leaves `r op e` in the result, whatever r
// was. Then running it with op's identity for r gives e, the position's contribution, and the body
// needs no rewriting. So each value only has to be sorted into the kinds below. Equal expressions
// share one term, which is how `if (e > r) r = e` is seen to name the same e twice.
#pragma once

#include "ir/ir.h"

#include <deque>
#include <map>

namespace brook::frontend {

class Terms {
public:
    using Id = int;
    enum class Kind : uint8_t {
        Free,    ///< It does not depend on the result.
        Running, ///< One scalar of the result, perhaps joined with free values.
        Test,    ///< A truth value that is made of comparisons with the result.
        Either,  ///< One of two terms, by a free condition.
        Other,
    };

    struct Running {
        int column = 0;   ///< Among the IR variables of the result.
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

        bool operator==(const Running&) const = default;
    };

    struct Term {
        Kind kind = Kind::Other;
        ir::Scalar type{};
        std::optional<ir::Op> op{}; ///< With `operands`, what made it.
        std::vector<Id> operands{};
        std::optional<ir::Constant> constant{};
        bool readsInput = false;
        Running running{};
    };

    static constexpr Id other = 0;

    const Term& operator[](Id id) const { return terms_[id]; }
    bool is(Id id, Kind kind) const { return terms_[id].kind == kind; }

    Id constant(ir::Constant value);
    /// A free value that equals no other.
    Id unknown(ir::Scalar type);
    Id running(ir::Scalar type, const Running& state);
    /// One result of a pure instruction. Outside all branches, `isAlwaysRun` is true.
    Id apply(const ir::Instruction& instruction, size_t result, ir::Scalar type,
             const std::vector<Id>& operands, bool isAlwaysRun);
    Id choose(Id condition, Id whenTrue, Id whenFalse);
    /// One of the two, by a free condition that is not known.
    Id either(Id first, Id second);
    /// The same, but only what both have in common is kept.
    Id merge(Id first, Id second);

    /// By column: the operator of an update that changes nothing, such as `*= 1`.
    std::map<int, ir::Op> idleOps;
    bool joinsTwiceAtOnce = false;
    bool chainsFunctionOfInput = false;
    int input = -1; ///< The parameter, if there is only one.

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

    std::deque<Term> terms_{1};
    std::map<ir::Constant, Id> constants_;
    std::map<std::tuple<ir::Op, std::array<int, 3>, ir::Scalar, std::vector<Id>>, Id> shared_;
    std::map<std::array<Id, 3>, Id> choices_;
};

} // namespace brook::frontend

// States ints and floats as polynomials in the position, the iterations of loops, and invariants.
//
// An int equals its polynomial modulo 2^32. A float equals it only while every step on the way was
// exact, and a loop has its count only while its counter does not wrap. Both come down to numbers
// being small enough, which is a guard for the host to check at each call.
#pragma once

#include "analysis/invariants.h"
#include "analysis/polynomial.h"

#include <set>

namespace brook::analysis {

/// `magnitude` is below 2^bits, with each atom at its largest absolute value and at least 1. A
/// float among the atoms must be a whole number.
struct Guard {
    Polynomial magnitude;
    int bits = 0;

    auto operator<=>(const Guard&) const = default;
};
using Guards = std::set<Guard>;

/// A `wrap` or a `mirror` into a length that a call does not change.
struct Border {
    ir::Op op = ir::Op::Wrap;
    Polynomial length;

    auto operator<=>(const Border&) const = default;
};

struct Form {
    Polynomial whole;
    int quarters = 0;     ///< A float's fraction beyond `whole`, in quarters: 0 to 3.
    Polynomial magnitude; ///< Bounds the value, and all that led to it.
    Guards guards{};
    /// The value may differ below zero, where a gather clamps anyway, or else past its border.
    bool isOnlySubscript = false;
    std::optional<Border> border{};
};

/// A loop whose first test ends it after `ceil(max(distance, 0) / step)` iterations.
struct CountedLoop {
    size_t test = 0; ///< The test's index in the loop's block. What precedes it has no effect.
    Polynomial distance;
    int64_t step = 1;
    Polynomial mostIterations; ///< A magnitude.
    Guards guards{};
    bool hasOtherExits = false;
};

/// Refers to the instructions of a simplified function by address.
class AffineForms {
public:
    /// Without `floatsMayBeWhole`, no float becomes an atom.
    AffineForms(const ir::Function& function, const Invariants& invariants,
                bool floatsMayBeWhole = true);

    /// Null if the value has no affine form. Likewise `countOf`, if the loop has no known count.
    const Form* of(ir::Value value) const {
        return forms_[value.id] ? &*forms_[value.id] : nullptr;
    }
    const CountedLoop* countOf(int label) const;

private:
    using MaybeForm = std::optional<Form>;

    void formInvariants(bool floatsMayBeWhole);
    void scan(std::span<const ir::Instruction> instructions);
    void scanLoop(const ir::Instruction& loop);
    void forgetWhatChanges(const ir::Instruction& control);
    void startInductions(const ir::Instruction& loop);
    MaybeForm stepOf(ir::Value next, int variable, const ir::Block& loop, int depth) const;
    void count(const ir::Instruction& loop, size_t test);
    MaybeForm compute(const ir::Instruction& instruction) const;
    MaybeForm converted(Form form, ir::Scalar from, ir::Scalar to) const;
    bool require(Polynomial magnitude, ir::Scalar type, Guards& guards) const;

    const ir::Function& function_;
    const Invariants& invariants_;
    std::vector<MaybeForm> forms_;
    std::map<int, Form> held_; ///< By variable.
    std::map<int, CountedLoop> loops_;
};

} // namespace brook::analysis

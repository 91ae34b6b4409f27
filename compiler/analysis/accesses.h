// How a kernel's gathers and loops depend on its position, for calls that resize no input. GPU and
// CPU mappings both start from here.
#pragma once

#include "analysis/affine_forms.h"

#include <algorithm>

namespace brook::analysis {

/// The element that a gather names, before it is clamped.
struct AffineAccess {
    int parameter = 0;
    std::vector<Polynomial> subscripts; ///< x first.
    std::map<size_t, Border> borders{}; ///< By dimension: what then becomes of a subscript.

    template <typename AtomOrKind> bool has(AtomOrKind atom) const {
        return std::ranges::any_of(subscripts,
                                   [&](const Polynomial& each) { return each.has(atom); });
    }
    /// Whether a step in the atom moves a fixed number of elements along one row.
    bool walksRowWith(Atom atom) const;
    /// The same access, as made by the position that is so much further on.
    AffineAccess moved(int x, int y, int z = 0) const;

    auto operator<=>(const AffineAccess&) const = default;
};

enum class Pattern : uint8_t { Uniform, Affine, LoopAffine, Irregular };

/// How far from its own position a kernel reads, in one dimension. Both ends are included.
struct Reach {
    int64_t low = 0;
    int64_t high = 0;

    bool operator==(const Reach&) const = default;
};

class Accesses {
public:
    /// Takes a body that `passes::analyzeAccesses` has prepared, and the guards that it rests on.
    Accesses(ir::Function function, std::span<const ir::Parameter> parameters, Guards guards,
             bool floatsMayBeWhole);
    Accesses(const Accesses&) = delete;
    Accesses& operator=(const Accesses&) = delete;

    /// The kernel's body, with short loops unrolled and each read just before its first use. All
    /// instructions below are from here.
    const ir::Function& function() const { return function_; }
    const Invariants& invariants() const { return invariants_; }

    /// Null for a gather whose subscripts are not affine.
    const AffineAccess* affineAccessOf(const ir::Instruction& gather) const;
    Pattern patternOf(const ir::Instruction& gather) const;
    /// The reach in each subscript of this gather array. Empty unless every gather from it is at
    /// the position plus a constant.
    std::vector<Reach> footprintOf(int parameter) const;

    /// Whether the guards ensure that the access's border in this dimension changes nothing.
    bool isWithinBorder(const AffineAccess& access, size_t dimension) const;

    /// Null unless the loop and all around it take the same iterations at every position.
    const CountedLoop* jointCountOf(const ir::Instruction& loop) const;

    /// Whether the value follows from the iterations of loops alone, as their counters do.
    bool isCounter(ir::Value value) const;

    /// Whether a float constant scales a position in a gather of several dimensions. That is a zoom
    /// or a rotation, whose constants are seldom whole.
    bool scalesByFloats() const;

    /// All of the above is true only of a call for which these guards hold.
    const Guards& guards() const { return guards_; }

private:
    void findAffineAccesses();
    void shareBorders();
    bool isPositive(const Polynomial& length) const;
    void findJointLoops(const ir::Block& block);

    Guards guards_;
    ir::Function function_;
    Invariants invariants_;
    AffineForms forms_;
    std::map<const ir::Instruction*, AffineAccess> affine_;
    std::set<int> jointLabels_;
};

} // namespace brook::analysis

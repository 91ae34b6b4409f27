// The positions at which a call from Python runs, and how its arrays line up with them.
#pragma once

#include "arrays.h"

#include <span>

namespace brook::python {

/// An argument that is a stream to the kernel.
struct Operand {
    const brook_parameter* parameter = nullptr;
    Subject subject{};
    std::optional<Array> array{}; ///< None for an output that is yet to be made.
    Dims shape{};                 ///< In elements.

    /// Whether the kernel has one of its elements at each position.
    bool isElementwise() const;
};

/// The shape of a result along `axes`, or along all if that is null: with an extent of 1 for each
/// of them, and without.
std::pair<Dims, Dims> reducedShapes(const Dims& shape, nb::handle axes, const Subject& subject);

struct Positions {
    Dims shape;
    Dims order{}; ///< As in Arrangement.
    Dims runs{};

    /// That of the outputs or of `given`, and otherwise the one to which the inputs broadcast.
    /// Nothing if none of them has a say. Raises if an operand does not fit.
    static std::optional<Dims> shapeOf(std::span<const Operand> operands,
                                       const std::optional<Dims>& given);

    // These two are for kernels that ignore their positions.
    /// Follows the operands' order in memory, if they are all transposed alike.
    void followMemory(std::span<const Operand> operands);
    /// Joins dimensions, if there are more than a stream can have.
    void joinDimensions(std::span<const Operand> operands);

    Arrangement arrangementOf(const Dims& operandShape) const;
};

} // namespace brook::python

// Binds a kernel's parameters to the arguments and buffers of a launch. Every mapping builds its
// entry points from these pieces, so addressing and resizing are written once.
#pragma once

#include "codegen/common/coordinates.h"
#include "codegen/common/element_io.h"
#include "codegen/common/known_call.h"
#include "passes/define_edge_cases.h"
#include "passes/inline.h"

#include <cstddef>
#include <span>

/// The offset of a member of the launch header.
#define BROOK_HEADER(member) static_cast<int>(offsetof(::brook::codegen::LaunchHeader, member))

namespace brook::codegen {

/// The fields of some parameters, indexed by parameter; the others are empty.
using ParameterValues = std::vector<ir::Values>;

/// The fields of one of the `count` elements that each parameter has.
ParameterValues elementOf(const ParameterValues& values, int element, int count);

class Binder {
public:
    /// Takes a kernel from `passes::prepareForMapping`. Arguments that are `known` become
    /// constants.
    Binder(ir::Kernel kernel, AccessWidth width, passes::TargetArithmetic arithmetic,
           const KnownCall* known = nullptr);

    ir::Builder& builder() { return builder_; }
    ElementIo& io() { return io_; }
    const ir::Kernel& kernel() const { return kernel_; }
    const ArgumentLayout& layout() const { return layout_; }
    /// Null unless the entry point is made for one launch.
    const KnownCall* known() const { return known_; }

    /// Makes addresses cheaper. No call of the entry point may be huge.
    void addressByInts() { addressesByInts_ = true; }
    /// For an entry point whose buffers each start at their view's first element.
    void ignoreOffsets() { ignoresOffsets_ = true; }

    ir::Value argument(int offset, ir::Scalar type);
    Coordinates coordinatesAt(int offset);
    /// An i32 that is not negative, times the Ratio at this offset.
    ir::Value scaled(int ratio, ir::Value value);

    ir::Value extent(int parameter, int dimension);
    ir::Value stride(int parameter, int dimension);
    /// The subscripts must be in range.
    Address locateSubscripts(int parameter, std::span<const ir::Value> subscripts);
    /// Clamps the subscripts from dimension `first` on.
    ir::Values clamped(int parameter, ir::Values subscripts, int first = 0);
    ir::Values gather(int parameter, const ir::Values& subscripts);

    /// Where a `<>` stream of the launch's own shape has this position.
    Address locate(int parameter, const Coordinates& position);
    /// The same for one that may be repeated along x.
    Address locateRepeated(int parameter, Coordinates position);
    /// The same for a stream of any shape.
    Address locateResized(int parameter, const Coordinates& position);
    /// The same if `isUnitStride`, with x left as it is.
    Address locateResizedRow(int parameter, const Coordinates& position);
    ir::Value isUnitStride(int input);
    ir::Value allHaveUnitStride();

    /// Calls `load` for each `<>` stream that the kernel reads.
    ParameterValues loadInputs(const std::function<ir::Values(int parameter)>& load);
    ir::Values load(int parameter, Address address, int count = 1);
    /// The elements of `count` aligned positions along x, of a stream that may be repeated there.
    ir::Values loadRun(int parameter, const Coordinates& position, int count);
    /// Runs the kernel's body at one position, and gives what it writes.
    ParameterValues evaluate(const ParameterValues& inputs, const Coordinates& position,
                             bool mayResize);
    /// The same, for a mapping that copies the body itself. The arguments must outlive the result.
    passes::Replace binding(const ParameterValues& inputs, ParameterValues& outputs,
                            const Coordinates& position, bool mayResize);
    /// What the same body means at one position, for a mapping that copies it piece by piece. It
    /// reads and writes memory at once.
    std::optional<ir::Values> bindAt(const Coordinates& position,
                                     const ir::Instruction& instruction,
                                     const ir::Values& operands);
    /// Binds the instructions on parameters that do not depend on the position.
    std::optional<ir::Values> bindAnywhere(const ir::Instruction& instruction,
                                           const ir::Values& operands);
    passes::TargetArithmetic arithmetic() const { return arithmetic_; }
    /// Leaves out a reduction's results. Several elements of an output go to an aligned run.
    void storeOutputs(const ParameterValues& outputs, const Coordinates& position);

    // Between what each of a reduction's results is given, and one partial result of them all.
    ir::Values partialOf(const ParameterValues& outputs) const;
    ParameterValues resultsIn(const ir::Values& partial) const;
    ir::Values combine(const ir::Values& left, const ir::Values& right);

    Entry finish(std::string_view variantName);

private:
    ir::Value resized(int input, int dimension, ir::Value coordinate);
    ir::Value indexOf(int input, int dimension, const Coordinates& position);

    ir::Kernel kernel_;
    ArgumentLayout layout_;
    passes::TargetArithmetic arithmetic_;
    const KnownCall* known_;
    bool addressesByInts_ = false;
    bool ignoresOffsets_ = false;
    ir::Builder builder_;
    ElementIo io_;
};

} // namespace brook::codegen

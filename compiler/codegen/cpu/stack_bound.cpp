#include "codegen/cpu/stack_bound.h"

#include "codegen/cpu/schedules.h"

namespace brook::cpu {
namespace {

/// For what a mapping adds, the C library's functions, and a signal handler of the program's.
constexpr size_t baseStackBytes = size_t{256} << 10;
constexpr size_t widestScalarBytes = 8;

/// As if every value were spilled to a slot of its own.
size_t bytesOfOnePosition(const ir::Function& function) {
    size_t bytes = (function.values.size() + function.variables.size()) * widestScalarBytes;
    for (const ir::Variable& variable : function.variables) {
        if (variable.storage != ir::Storage::Private) continue;
        // Vector code keeps an array's bools in 32 bits.
        const ir::Scalar kept = variable.type == ir::Scalar::Bool ? ir::Scalar::I32 : variable.type;
        bytes += static_cast<size_t>(variable.length) * sizeOf(kept);
    }
    return bytes;
}

} // namespace

size_t stackBytesOf(const ir::Kernel& kernel, const codegen::Traits& traits, size_t lanes,
                    size_t rows) {
    // A reduction inlines its functions once for each value that a lane combines.
    const size_t copies = traits.isReduction ? traits.valuesPerThread : rows;
    // Across barriers, a group keeps the values of all its members.
    const size_t positions = lanes * copies + traits.groupSize;
    size_t bytes =
        baseStackBytes + 4 * kernel.body.arrayBytes(ir::Storage::Shared) +
        positions * (bytesOfOnePosition(kernel.body) + bytesOfOnePosition(kernel.combine));
    if (traits.isReduction) bytes += size_t{2} * valuesPerPiece(traits) * traits.partialBytes;
    return bytes;
}

} // namespace brook::cpu

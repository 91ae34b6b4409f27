#include "codegen/common/arguments.h"

namespace brook::codegen {

int64_t LaunchHeader::positionCount() const {
    int64_t count = 1;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        count *= end[dimension] - first[dimension];
    return count;
}

bool LaunchHeader::blocksAreRuns() const {
    bool isPastSplit = false;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        if (isPastSplit && block[dimension] > 1) return false;
        isPastSplit |= results[dimension] > 1;
    }
    return true;
}

// The error stays under 2^-33 for any position, too little to reach the next whole number.
Ratio Ratio::of(int32_t in, int32_t out) {
    const uint64_t divisor = out;
    const uint64_t high = (in % divisor) << 32;
    const uint64_t low = (high % divisor) << 32;
    return {static_cast<uint32_t>(in / divisor), static_cast<uint32_t>(high / divisor),
            static_cast<uint32_t>((low + divisor - 1) / divisor)};
}

int ArgumentLayout::bytesOf(ir::ParameterKind kind, size_t elementBytes) {
    constexpr int word = 8;
    size_t bytes = kind == ir::ParameterKind::Constant ? elementBytes : sizeof(StreamView);
    if (kind == ir::ParameterKind::Input) bytes += sizeof(Resize);
    return static_cast<int>(divideRoundingUp(static_cast<int64_t>(bytes), word)) * word;
}

ArgumentLayout::ArgumentLayout(const ir::Kernel& kernel) {
    for (const ir::Parameter& parameter : kernel.parameters) {
        const bool isConstant = parameter.kind == ir::ParameterKind::Constant;
        offsets_.push_back(size_);
        buffers_.push_back(isConstant ? -1 : bufferCount_++);
        size_ += bytesOf(parameter.kind, parameter.element.size);
    }
    if (kernel.isReduction()) bufferCount_ += 2;
}

ir::Element partialElement(const ir::Kernel& reduction) {
    return ir::packedElement(
        reduction.parameters[reduction.resultParameter()].element.valueTypes());
}

} // namespace brook::codegen

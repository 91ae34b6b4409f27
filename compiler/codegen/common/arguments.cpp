#include "codegen/common/arguments.h"

namespace brook::codegen {

int64_t LaunchHeader::positionCount() const {
    int64_t count = 1;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) count *= spanOf(dimension);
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

int ArgumentLayout::bytesOf(ir::ParameterKind kind, size_t elementBytes) {
    constexpr int word = 8;
    size_t bytes = kind == ir::ParameterKind::Constant ? elementBytes : sizeof(StreamView);
    if (kind == ir::ParameterKind::Input) bytes += sizeof(Resize);
    return static_cast<int>(divideRoundingUp(static_cast<int64_t>(bytes), word)) * word;
}

ArgumentLayout::ArgumentLayout(const ir::Kernel& kernel) {
    record_.bytes = headerBytes;
    for (const ir::Parameter& parameter : kernel.parameters) {
        const bool isConstant = parameter.kind == ir::ParameterKind::Constant;
        record_.offsets.push_back(record_.bytes);
        record_.buffers.push_back(isConstant ? -1 : record_.bufferCount++);
        record_.bytes += bytesOf(parameter.kind, parameter.element.size);
    }
    for (const ir::Parameter& parameter : kernel.parameters)
        record_.oldBuffers.push_back(parameter.hasOldBuffer ? record_.bufferCount++ : -1);
    if (kernel.isReduction()) record_.bufferCount += 2;
}

ir::Element partialElement(const ir::Kernel& reduction) {
    std::vector<ir::Scalar> types;
    for (const ir::Parameter& parameter : reduction.parameters)
        if (parameter.kind == ir::ParameterKind::Result)
            std::ranges::copy(parameter.element.valueTypes(), std::back_inserter(types));
    return ir::packedElement(types);
}

} // namespace brook::codegen

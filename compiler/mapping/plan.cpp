#include "mapping/plan.h"

#include "support/text.h"

#include <algorithm>
#include <bit>

namespace brook::mapping {
namespace {

using ir::Op;

constexpr int64_t assumedTripCount = 64;
constexpr int64_t callCost = 16;
constexpr int64_t highestCost = int64_t{1} << 20;
constexpr int64_t streamingCost = 160;
constexpr size_t streamingFields = 32;

int64_t costOf(const ir::Block& block) {
    int64_t cost = 0;
    for (const ir::Instruction& instruction : block) {
        cost += instruction.op == Op::Call ? callCost : 1;
        for (const ir::Block& nested : instruction.blocks)
            cost += costOf(nested) * (instruction.op == Op::Loop ? assumedTripCount : 1);
    }
    return std::min(cost, highestCost);
}

} // namespace

std::string entryName(const ir::Kernel& kernel, Variant variant) {
    constexpr std::array<std::string_view, variantCount> names{
        "general", "plane", "wide", "grouped", "runs", "blocks", "merge"};
    return concat("brook_", identifierFor(kernel.name), '_', names[static_cast<size_t>(variant)]);
}

Traits::Traits(const ir::Kernel& kernel)
    : groupSize(kernel.groupSize),
      cost(1 + costOf(kernel.body.body) + costOf(kernel.combine.body)) {
    bool isIrregular = groupSize > 0;
    ir::walk(kernel.body.body, [&](const ir::Instruction& instruction) {
        const Op op = instruction.op;
        usesPosition |= op == Op::Position || op == Op::IndexOf;
        isIrregular |= op == Op::Loop || op == Op::Gather || op == Op::Scatter;
    });
    size_t fields = 0;
    for (const ir::Parameter& parameter : kernel.parameters)
        if (parameter.isElementwise()) fields += parameter.element.fields.size();
    isStreaming = !isIrregular && cost <= streamingCost && fields > 0 && fields <= streamingFields;
    if (!kernel.isReduction()) return;
    partialBytes = static_cast<int>(partialElement(kernel).size);
    valuesPerThread = static_cast<int>(std::bit_floor(std::clamp(64U / partialBytes, 4U, 16U)));
}

} // namespace brook::mapping

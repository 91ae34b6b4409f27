#include "codegen/common/plan.h"

#include "codegen/common/element_io.h"
#include "support/environment.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace brook::codegen {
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
        "general", "plane", "tiles", "other_tiles", "narrow",
        "grouped", "runs",  "plane", "blocks",      "merge"};
    return concat("brook_", identifierFor(kernel.name), '_', names[static_cast<size_t>(variant)]);
}

Variant Planner::choose(const Work& work) const {
    // Tests name a variant by its place, so that small calls reach it too.
    static const auto wanted = environmentIfSet(Env::BROOK_DETAIL_VARIANT);
    const size_t last = variants_.size() - (variants_.back() == Variant::Merge ? 2 : 1);
    for (size_t place = wanted ? std::strtoul(wanted->data(), nullptr, 10) : 0; place < last;
         ++place) {
        const Variant variant = variants_[place];
        if ((wanted || suits(variant, work)) && isRight(variant, work)) return variant;
    }
    return variants_[last];
}

Traits::Traits(const ir::Kernel& kernel)
    : isReduction(kernel.isReduction()), groupSize(kernel.groupSize),
      cost(1 + costOf(kernel.body.body) + costOf(kernel.combine.body)) {
    bool isIrregular = groupSize > 0;
    usesPosition = kernel.groupBox[0] > 0;
    ir::walk(kernel.body.body, [&](const ir::Instruction& instruction) {
        const Op op = instruction.op;
        const bool isPosition = op == Op::Position || op == Op::IndexOf;
        usesPosition |= isPosition;
        usesIndexOf |= op == Op::IndexOf;
        usesRows |= isPosition && instruction.index == 1;
        isIrregular |= op == Op::Loop || op == Op::Gather || usesScatterArray(op);
    });
    size_t fields = 0;
    uint32_t largest = 0;
    for (const ir::Parameter& parameter : kernel.parameters) {
        if (!parameter.isElementwise()) continue;
        fields += parameter.element.fields.size();
        if (parameter.kind == ir::ParameterKind::Input)
            inputBytes += static_cast<int>(parameter.element.size);
        if (parameter.element.size <= largest) continue;
        largest = parameter.element.size;
        run = elementsInWidestAccess(parameter.element);
    }
    isStreaming = !isIrregular && cost <= streamingCost && fields > 0 && fields <= streamingFields;
    if (!kernel.isReduction()) return;
    partialBytes = static_cast<int>(partialElement(kernel).size);
    valuesPerThread = static_cast<int>(std::bit_floor(std::clamp(64U / partialBytes, 4U, 16U)));
}

} // namespace brook::codegen

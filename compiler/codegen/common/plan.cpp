#include "codegen/common/plan.h"

#include "analysis/free_joins.h"
#include "codegen/common/element_io.h"
#include "support/environment.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace brook::codegen {
namespace {

using ir::Op;

// A rough cost model, in instructions for one position.
constexpr int64_t assumedTripCount = 64;
constexpr int64_t callCost = 16;
constexpr int64_t highestCost = int64_t{1} << 20;
// Up to these, a kernel counts as bound by memory. Higher limits would give more kernels the
// variants with wide loads, at the price of code size and registers.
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

std::string entryName(std::string_view kernel, std::string_view variant) {
    return concat("brook_", identifierFor(kernel), '_', variant);
}

Variant Planner::choose(const Work& work) const {
    // Tests name the variant to start from, so that small calls reach it too.
    static const auto wanted = environmentIfSet(Env::BROOK_DETAIL_VARIANT);
    static const size_t first = wanted ? std::stoul(std::string(*wanted)) : 0;
    for (size_t index = first; index < indexOf(general_); ++index) {
        const auto variant = static_cast<Variant>(index);
        if ((wanted || suits(variant, work)) && takes(variant, work)) return variant;
    }
    return general_;
}

std::string Planner::describe(Variant chosen, const Work& work) const {
    for (size_t index = 0; index < indexOf(chosen); ++index) {
        const auto variant = static_cast<Variant>(index);
        if (const char* why = suits(variant, work) ? obstacleTo(variant, work) : nullptr)
            return concat(nameOf(chosen), "; not ", nameOf(variant), ", since ", why);
    }
    return nameOf(chosen);
}

std::vector<Variant> Planner::candidatesFor(const Work& work) const {
    std::vector<Variant> candidates;
    for (size_t index = 0; index <= indexOf(general_); ++index)
        if (const auto variant = static_cast<Variant>(index);
            takes(variant, work) && mayWin(variant, work))
            candidates.push_back(variant);
    return candidates;
}

int64_t countGroups(const module::GroupShape& shape, const LaunchHeader& header) {
    if (shape.box[0] == 0) return divideRoundingUp(header.positionCount(), shape.size);
    int64_t count = header.spanOf(3);
    for (int dimension = 0; dimension < std::ssize(shape.box); ++dimension)
        count *= divideRoundingUp(header.spanOf(dimension), shape.box[dimension]);
    return count;
}

Traits::Traits(const ir::Kernel& kernel)
    : module::Traits{.isReduction = kernel.isReduction(),
                     .groupSize = kernel.groupSize,
                     .cost = 1 + costOf(kernel.body.body) + costOf(kernel.combine.body)} {
    bool isIrregular = groupSize > 0;
    usesPosition = kernel.groupBox[0] > 0;
    ir::walk(kernel.body.body, [&](const ir::Instruction& instruction) {
        const Op op = instruction.op;
        const bool isPosition = op == Op::Position || op == Op::IndexOf;
        usesPosition |= isPosition;
        usesIndexOf |= op == Op::IndexOf;
        usesRows |= isPosition && instruction.index == 1;
        usesDepth |= isPosition && instruction.index > 1;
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
    freeJoins = analysis::freeJoinsOf(kernel);
    partialBytes = static_cast<int>(partialElement(kernel).size);
    valuesPerThread = static_cast<int>(std::bit_floor(std::clamp(64U / partialBytes, 4U, 16U)));
}

} // namespace brook::codegen

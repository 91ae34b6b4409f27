#include "kernel/profile.h"

#include "analysis/free_joins.h"
#include "analysis/regular_streams.h"
#include "codegen/common/plan.h"
#include "passes/pipeline.h"

#include <algorithm>

namespace brook::runtime {
namespace {

using namespace ir;

/// Past this, a kernel's time is not that of its memory.
constexpr int64_t mostLightInstructions = 400;
constexpr size_t mostParameters = 16;

const char* whyNoNode(const KernelSource& source) {
    const Kernel& kernel = source.ir;
    if (kernel.groupSize > 0) return "its positions form groups";
    if (!kernel.messages.empty()) return "it prints or asserts";
    if (source.record && kernel.parameters.size() > mostParameters)
        return "it has too many parameters";
    for (const Parameter& parameter : kernel.parameters)
        if (parameter.kind == ParameterKind::Scatter || parameter.isHidden())
            return "it scatters, pushes or discards";
    return nullptr;
}

/// On an H100, elements of up to 16 bytes, and those of 32, move as fast as planes. Other sizes
/// lose from a sixth to four fifths.
bool isWide(const Element& element) {
    constexpr uint32_t widest = 512; // Beyond this, planes would take too long to compile.
    return element.size > 16 && element.size != 32 && element.size % 4 == 0 &&
           element.size <= widest;
}

Profile::Costs measure(const KernelSource& source) {
    const Kernel& kernel = source.ir;
    if (const char* why = whyNoNode(source)) return {why};

    constexpr const char* heavy = "it has more than 400 operations";
    if (countInstructions(kernel.body.body) > mostLightInstructions) return {heavy};
    Kernel unrolled = kernel;
    if (contains(kernel.body.body, Op::Loop))
        unrolled.body = passes::analyzeAccesses(kernel)->function();
    Profile::Costs costs{.instructions = codegen::Traits(unrolled).cost,
                         .gathers = std::vector<int>(kernel.parameters.size()),
                         .joinsInAnyOrder = !analysis::freeJoinsOf(kernel).empty()};
    if (contains(unrolled.body.body, Op::Loop))
        return {"it has a loop that is long, or whose count is not fixed"};
    if (costs.instructions > mostLightInstructions) return {heavy};
    walk(unrolled.body.body, [&](const Instruction& instruction) {
        if (instruction.op == Op::Gather) ++costs.gathers[instruction.target];
    });
    if (!source.record || source.record->vectorCode.empty()) return costs;
    for (const module::CpuVariant& variant : source.record->vectorCode.back().plan.variants) {
        if (const auto* tiles = variant.as<module::CpuTiles>()) {
            costs.hasTiles = tiles->hasInterior;
            costs.transposes = tiles->transposes;
        }
    }
    return costs;
}

} // namespace

const Profile::Costs& Profile::costs() {
    measured_.run([&] { costs_ = measure(kernel_); });
    return costs_;
}

Stencils* Profile::stencils() {
    madeStencils_.run([&] {
        if (!whyNoNode(kernel_) && countInstructions(kernel_.ir.body.body) <= mostLightInstructions)
            stencils_.emplace(kernel_.ir);
    });
    return stencils_ ? &*stencils_ : nullptr;
}

bool Profile::suitsPlanes(int parameter) {
    if (!isWide(kernel_.ir.parameters[parameter].element)) return false;
    foundStreams_.run([&] {
        if (!whyNoNode(kernel_)) isRegular_ = analysis::regularStreamsOf(kernel_.ir);
    });
    return !isRegular_.empty() && isRegular_[parameter];
}

} // namespace brook::runtime

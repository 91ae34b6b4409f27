#include "simd/lane_count.h"

#include <set>

namespace brook::simd {
namespace {

using namespace ir;

/// The bytes that each lane brings into a turn of this loop, and those of its widest load.
uint32_t bytesHeldIn(const Block& loop, const Function& function,
                     const passes::Divergence& divergence) {
    uint32_t carried = 0;
    uint32_t loaded = 0;
    std::set<int> seenVariables;
    std::set<Value> seenValues;
    walk(loop, [&](const Instruction& each) {
        for (const Value operand : each.operands)
            if (divergence.varies(operand) && seenValues.insert(operand).second)
                carried += sizeOf(function.typeOf(operand));
        seenValues.insert(each.results.begin(), each.results.end());
        if (each.op == Op::Load && divergence.varies(each.results[0]))
            loaded = std::max<uint32_t>(loaded, each.results.size() *
                                                    sizeOf(function.typeOf(each.results[0])));
        const bool isFirstUse = infoOf(each.op).target == TargetKind::Variable &&
                                seenVariables.insert(each.target).second;
        if (isFirstUse && each.op == Op::Get && divergence.variableVaries(each.target))
            carried += sizeOf(function.variables[each.target].type);
    });
    return carried + loaded;
}

} // namespace

int chooseLanes(const Function& function, const passes::Divergence& divergence, const Isa& isa) {
    constexpr size_t mostInstructions = 1200;
    constexpr uint32_t mostBytes = 48;
    uint32_t bytes = 0;
    walk(function.body, [&](const Instruction& each) {
        if (each.op == Op::Loop)
            bytes = std::max(bytes, bytesHeldIn(each.blocks[0], function, divergence));
    });
    const bool hasRoom = bytes <= mostBytes && countInstructions(function.body) <= mostInstructions;
    return (hasRoom ? 2 : 1) * isa.registerBits / 32;
}

} // namespace brook::simd

#include "codegen/cpu/lane_count.h"

#include <algorithm>
#include <set>

namespace brook::cpu {
namespace {

using namespace ir;

/// The bytes that each lane brings into an iteration of this loop, and those of its loads of
/// records.
uint32_t bytesHeldIn(const Block& loop, const Function& function,
                     const analysis::Divergence& divergence) {
    uint32_t carried = 0;
    uint32_t loaded = 0;
    std::set<int> seenVariables;
    std::set<Value> seenValues;
    walk(loop, [&](const Instruction& each) {
        for (const Value operand : each.operands)
            if (divergence.varies(operand) && seenValues.insert(operand).second)
                carried += sizeOf(function.typeOf(operand));
        seenValues.insert(each.results.begin(), each.results.end());
        if (each.op == Op::Load && each.results.size() > 1 && divergence.varies(each.results[0]))
            loaded += each.results.size() * sizeOf(function.typeOf(each.results[0]));
        const bool isFirstUse = infoOf(each.op).target == TargetKind::Variable &&
                                seenVariables.insert(each.target).second;
        if (isFirstUse && each.op == Op::Get && divergence.variableVaries(each.target))
            carried += sizeOf(function.variables[each.target].type);
    });
    return carried + loaded;
}

/// Whether the loop only computes, in so few values that each result waits for the last.
bool isShortChain(const Instruction& loop, uint32_t bytesHeld,
                  const analysis::Divergence& divergence) {
    constexpr size_t mostInstructions = 32;
    constexpr uint32_t mostBytes = 8;
    const Block& body = loop.blocks[0];
    return bytesHeld > 0 && bytesHeld <= mostBytes && !divergence.labelDiverges(loop.target) &&
           countInstructions(body) <= mostInstructions && !contains(body, Op::Load) &&
           !contains(body, Op::Store);
}

/// Whether it computes on bytes alone, which then stay narrow and would not fill a register.
bool movesOnlyBytes(const Function& function, const analysis::Divergence& divergence) {
    bool isNarrow = true;
    walk(function.body, [&](const Instruction& each) {
        if (each.op == Op::Load || each.op == Op::Store) isNarrow &= each.stride == 1;
        for (const Value result : each.results)
            isNarrow &= !isFloat(function.typeOf(result)) || !divergence.varies(result);
        isNarrow &= !isAtomic(each.op);
    });
    return isNarrow;
}

} // namespace

Lanes chooseLanes(const Function& function, const analysis::Divergence& divergence,
                  const Isa& isa) {
    constexpr size_t mostInstructions = 1200;
    constexpr uint32_t mostBytes = 48;
    uint32_t bytes = 0;
    bool hasChain = false;
    walk(function.body, [&](const Instruction& each) {
        if (each.op != Op::Loop) return;
        const uint32_t held = bytesHeldIn(each.blocks[0], function, divergence);
        bytes = std::max(bytes, held);
        hasChain |= isShortChain(each, held, divergence);
    });
    const size_t size = countInstructions(function.body);
    const bool hasArrays = std::ranges::any_of(function.variables, &Variable::isArray);
    if (bytes > mostBytes || size > mostInstructions) return {isa.lanesInRegister()};
    if (movesOnlyBytes(function, divergence)) return {4 * isa.lanesInRegister(), 8};
    return {(hasChain && !hasArrays && size <= mostInstructions / 4 ? 4 : 2) *
            isa.lanesInRegister()};
}

} // namespace brook::cpu

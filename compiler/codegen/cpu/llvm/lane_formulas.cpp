#include "codegen/cpu/llvm/lane_formulas.h"

#include "codegen/cpu/llvm/lane_arithmetic.h"

namespace brook::cpu {
namespace {

using llvm::Value;

Value* callOutOfLine(LaneBuilder& b, const ir::Formula& formula, const LlvmValues& operands);

Value* writeOut(LaneBuilder& b, const ir::Formula& formula, const LlvmValues& operands) {
    // Contraction would spoil the sums that are meant to be exact.
    const LaneBuilder::FastMathFlagGuard guard(b);
    b.clearFastMathFlags();
    const ir::Function& function = formula.function;
    Value* allLanes = llvm::Constant::getAllOnesValue(b.vectorType(ir::Scalar::Bool));
    LlvmValues values(function.values.size());
    for (const ir::Instruction& each : function.body) {
        LlvmValues given;
        for (const ir::Value operand : each.operands) {
            const auto known = function.constantOf(operand);
            given.push_back(known ? b.constant(*known) : values[operand.id]);
        }
        values[each.results[0].id] = each.op == ir::Op::Get
                                         ? operands[each.target]
                                         : translateArithmetic(b, function, each, given, allLanes);
    }
    Value* usual = values[formula.result.id];
    if (!formula.rare) return usual;
    Value* isRare = values[formula.isRare.id];
    const auto withRare = [&] {
        Value* rare = callOutOfLine(b, *formula.rare, operands);
        return LlvmValues{b.CreateSelect(b.toBits(isRare), rare, usual)};
    };
    return b.usually(
        b.CreateNot(LaneBuilder::isVector(isRare) ? b.any(isRare) : isRare),
        [&] { return LlvmValues{usual}; }, withRare)[0];
}

Value* callOutOfLine(LaneBuilder& b, const ir::Formula& formula, const LlvmValues& operands) {
    return b.callShared(formula.name, operands, [&](LaneBuilder& inner, const LlvmValues& given) {
        return writeOut(inner, formula, given);
    });
}

/// A call spills every vector register, and keeps the code around it from overlapping. But each
/// copy of a formula takes time to compile, which long kernels and old processors are not worth.
bool belongsInLine(LaneBuilder& b, const ir::Formula& formula, bool isUniform) {
    constexpr size_t longestFormula = 64;
    constexpr size_t longestCaller = 4000;
    // A call can move out of a loop, and a branch cannot.
    if (isUniform && formula.rare) return false;
    return b.isa().hasAvx2() && !b.keepsRegions() &&
           formula.function.body.size() <= longestFormula &&
           b.GetInsertBlock()->getParent()->getInstructionCount() <= longestCaller;
}

} // namespace

Value* callFormula(LaneBuilder& b, const ir::Formula& formula, LlvmValues operands, Value* mask) {
    const bool isUniform = !LaneBuilder::isVector(operands[0]);
    // Junk in an idle lane could send the whole vector down the slow path.
    if (formula.rare && !isUniform)
        for (Value*& operand : operands)
            operand = b.blend(mask, operand, llvm::ConstantFP::get(operand->getType(), 1));
    return belongsInLine(b, formula, isUniform) ? writeOut(b, formula, operands)
                                                : callOutOfLine(b, formula, operands);
}

} // namespace brook::cpu

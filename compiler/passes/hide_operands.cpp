#include "passes/hide_operands.h"

#include "ir/builtins.h"
#include "ir/float_bits.h"
#include "passes/inline.h"

namespace brook::passes {

using namespace ir;

void pinCalls(Function& function) {
    walk(function.body, [&](Instruction& each) {
        if (each.op != Op::Call || each.index != 0 || builtinAt(each.target).isExact) return;
        each.index = 1;
        for (size_t operand = 0; operand < each.operands.size(); ++operand)
            if (function.constantOf(each.operands[operand])) each.index |= 2 << operand;
    });
}

bool hasPinnedCalls(const Function& function) {
    bool found = false;
    walk(function.body,
         [&](const Instruction& each) { found |= each.op == Op::Call && each.index != 0; });
    return found;
}

Function hideOperands(const Function& entry, int offsetOfZero) {
    Builder b;
    const Value zero = b.emitValue({.op = Op::Argument, .index = offsetOfZero}, Scalar::U32);
    inlineFunction(
        b, entry, [&](const Instruction& each, const Values& given) -> std::optional<Values> {
            if (each.op != Op::Call || each.index == 0) return std::nullopt;
            Instruction call{
                .op = Op::Call, .target = each.target, .index = each.index, .operands = given};
            for (size_t operand = 0; operand < given.size(); ++operand) {
                if (each.index & 2 << operand) continue;
                const Value bits = floatBits(b, given[operand]);
                call.operands[operand] = b.bitcast(b.bitOr(bits, b.convert(zero, b.typeOf(bits))),
                                                   b.typeOf(given[operand]));
            }
            return b.emit(std::move(call), {b.typeOf(given[0])});
        });
    return b.finish();
}

} // namespace brook::passes

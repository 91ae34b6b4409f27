#include "gpu/group_on_threads.h"

namespace brook::gpu {

using namespace ir;
using namespace mapping;

// The spare threads of the last group must reach its barriers. So they follow its last member, and
// write nothing.
void emitGroup(Binder& binder) {
    Builder& b = binder.builder();
    const Kernel& kernel = binder.kernel();
    const auto special = [&](Op op) { return b.emitValue({.op = op}, Scalar::I32); };
    const Coordinates first = binder.coordinatesAt(BROOK_HEADER(first));
    const Coordinates extents = zip(b, Op::Sub, binder.coordinatesAt(BROOK_HEADER(end)), first);
    const Value start = b.mul(b.convert(special(Op::Group), Scalar::I64), b.i64(kernel.groupSize));
    const Value left = b.min(b.sub(productOf(b, extents), start), b.i64(kernel.groupSize));
    const Value thread = special(Op::Lane);
    const Value member = b.min(thread, b.sub(b.convert(left, Scalar::I32), b.i32(1)));
    const Value isReal = b.eq(member, thread);
    const Coordinates position =
        zip(b, Op::Add, first, unflatten(b, b.add(start, b.convert(member, Scalar::I64)), extents));

    passes::Copier copier(b, kernel.body);
    const auto isShared = [&](int variable) {
        return kernel.body.variables[variable].storage == Storage::Shared;
    };
    for (int variable = 0; variable < std::ssize(kernel.body.variables); ++variable) {
        if (!isShared(variable)) continue;
        const Variable& info = kernel.body.variables[variable];
        b.forRange(thread, b.i32(info.length), b.i32(kernel.groupSize), [&](Value index) {
            b.set(copier.variableFor(variable), index, b.constant(info.type, 0));
        });
    }
    b.emit({.op = Op::Barrier});
    copier.copy(
        kernel.body.body,
        [&](const Instruction& instruction, const Values& operands) -> std::optional<Values> {
            const Op op = instruction.op;
            if (op == Op::Member) return Values{member};
            if (op == Op::Write || op == Op::Scatter)
                b.ifThen(isReal, [&] { binder.bindAt(position, instruction, operands); });
            else if (op == Op::Set && isShared(instruction.target))
                b.ifThen(isReal, [&] { b.emit(copier.translated(instruction, operands)); });
            else
                return binder.bindAt(position, instruction, operands);
            return Values{};
        });
}

} // namespace brook::gpu

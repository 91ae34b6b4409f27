#include "api/check/probes.h"

#include "codegen/common/groups.h"
#include "passes/pipeline.h"

namespace brook::runtime::check {
namespace {

using namespace ir;
using namespace codegen;

void report(Builder& b, Probe probe, Values operands = {}, int parameter = 0) {
    b.emit({.op = Op::Report,
            .target = parameter,
            .index = static_cast<int>(probe),
            .operands = std::move(operands)});
}

Value anyIsNan(Builder& b, const Values& values) {
    Value any = b.boolean(false);
    for (const Value value : values)
        if (isFloat(b.typeOf(value))) any = b.bitOr(any, b.ne(value, value));
    return any;
}

void probeAccess(Builder& b, const Instruction& access, const Values& operands,
                 const Parameter& array) {
    if (array.role != Role::Plain) return;
    Values told(operands.begin(), operands.begin() + array.rank);
    if (access.op == Op::Gather || access.op == Op::ReadBack)
        return report(b, Probe::Gather, told, access.target);
    told.push_back(b.i32(access.index));
    told.push_back(b.i32(access.op == Op::Scatter ? std::ssize(operands) - array.rank : 0));
    report(b, Probe::Scatter, told, access.target);
}

Function probed(const Kernel& kernel, const Function& function) {
    Builder b;
    passes::Copier copier(b, function);
    copier.copy(function.body, [&](const Instruction& instruction, const Values& operands) {
        const Op op = instruction.op;
        if (op == Op::Gather || usesScatterArray(op))
            probeAccess(b, instruction, operands, kernel.parameters[instruction.target]);
        if (isIn(op, OpInfo::Divides))
            b.ifThen(b.eq(operands[1], b.like(operands[1], 0)),
                     [&] { report(b, Probe::DivisionByZero); });
        Values results =
            b.emit(copier.translated(instruction, operands), copier.resultTypesOf(instruction));
        if (isIn(op, OpInfo::MakesNan)) {
            const Value isNew = b.bitNot(anyIsNan(b, operands));
            b.ifThen(b.bitAnd(anyIsNan(b, results), isNew), [&] { report(b, Probe::NanMade); });
        } else if ((op == Op::Read || op == Op::Gather) &&
                   !kernel.parameters[instruction.target].isWritten()) {
            b.ifThen(anyIsNan(b, results),
                     [&] { report(b, Probe::NanRead, {}, instruction.target); });
        }
        return std::optional(results);
    });
    return b.finish();
}

Value input(Builder& b, int index, Scalar type = Scalar::I64) {
    return b.emitValue({.op = Op::Task, .index = index}, type);
}

void runAt(Binder& binder, const Coordinates& position, const passes::Replace& bind) {
    report(binder.builder(), Probe::Position, {position.begin(), position.end()});
    passes::inlineFunction(binder.builder(), binder.kernel().body, bind);
}

void runMember(Binder& binder) {
    Builder& b = binder.builder();
    const GroupPlace place(binder, input(b, 0));
    const Value member = b.emitValue({.op = Op::Lane}, Scalar::I32);
    b.ifThen(b.lt(member, place.count), [&] {
        const Coordinates position = place.positionOf(member);
        runAt(binder, position, [&](const Instruction& instruction, const Values& operands) {
            return place.bind(instruction, operands, member, position);
        });
    });
}

Coordinates positionOf(Binder& binder) {
    Builder& b = binder.builder();
    const Value number = input(b, 0);
    if (!binder.kernel().isReduction()) {
        const Coordinates first = binder.coordinatesAt(BROOK_HEADER(first));
        const Coordinates extents = zip(b, Op::Sub, binder.coordinatesAt(BROOK_HEADER(end)), first);
        return zip(b, Op::Add, first, unflatten(b, number, extents));
    }
    const Coordinates block = binder.coordinatesAt(BROOK_HEADER(block));
    const Coordinates result = unflatten(b, number, binder.coordinatesAt(BROOK_HEADER(results)));
    const Coordinates corner = zip(b, Op::Mul, result, block);
    return zip(b, Op::Add, corner, unflatten(b, input(b, 1), block));
}

void runPosition(Binder& binder) {
    const Coordinates position = positionOf(binder);
    runAt(binder, position, [&](const Instruction& instruction, const Values& operands) {
        if (instruction.op != Op::Write || !binder.kernel().isReduction())
            return binder.bindAt(position, instruction, operands);
        report(binder.builder(), Probe::Result, operands);
        return std::optional(Values{});
    });
}

void runCombine(Binder& binder) {
    const Kernel& kernel = binder.kernel();
    std::array<Values, 2> sides;
    int index = 0;
    for (Values& side : sides)
        for (const Scalar type : kernel.parameters[kernel.resultParameter()].element.valueTypes())
            side.push_back(input(binder.builder(), index++, type));
    report(binder.builder(), Probe::Result, binder.combine(sides[0], sides[1]));
}

Function mapped(const Kernel& kernel, void (*run)(Binder&)) {
    Binder binder(passes::prepareForMapping(kernel, {.name = "BRT_CHECK"}), AccessWidth::Unlimited,
                  {});
    run(binder);
    return binder.builder().finish();
}

} // namespace

ProbedKernel::ProbedKernel(const Kernel& kernel) {
    Kernel withProbes = kernel;
    withProbes.body = probed(kernel, kernel.body);
    withProbes.combine = probed(kernel, kernel.combine);
    body = mapped(withProbes, kernel.groupSize > 0 ? runMember : runPosition);
    if (kernel.isReduction()) combine = mapped(withProbes, runCombine);
}

} // namespace brook::runtime::check

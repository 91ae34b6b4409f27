#include "codegen/common/reduction_tree.h"

namespace brook::codegen {

using namespace ir;

PartialArray::PartialArray(Binder& binder, int length, Storage storage)
    : builder_(binder.builder()) {
    for (const Scalar type : partialElement(binder.kernel()).valueTypes())
        variables_.push_back(builder_.addVariable({"partial", type, length, storage}));
}

Values PartialArray::get(Value index) const {
    Values values;
    for (const int variable : variables_) values.push_back(builder_.get(variable, index));
    return values;
}

void PartialArray::set(Value index, const Values& values) const {
    for (size_t field = 0; field < variables_.size(); ++field)
        builder_.set(variables_[field], index, values[field]);
}

Values combineInLoop(Binder& binder, int capacity, Value count,
                     const std::function<Values(Value)>& produce) {
    Builder& b = binder.builder();
    const PartialArray values(binder, capacity, Storage::Private);
    b.forRange(b.i32(0), count, b.i32(1), [&](Value index) { values.set(index, produce(index)); });
    const int distance = b.variableWith("distance", b.i32(1));
    b.loop([&](int done) {
        const Value apart = b.get(distance);
        const Value step = b.add(apart, apart);
        b.leaveIf(b.le(count, apart), done);
        b.forRange(apart, count, step, [&](Value right) {
            const Value left = b.sub(right, apart);
            const Values leftValues = values.get(left);
            values.set(left, binder.combine(leftValues, values.get(right)));
        });
        b.set(distance, step);
    });
    return values.get(b.i32(0));
}

Values combineUnrolled(Binder& binder, std::vector<Values> values,
                       const std::function<Value(int)>& exists) {
    Builder& b = binder.builder();
    for (int apart = 1; apart < std::ssize(values); apart *= 2) {
        for (int right = apart; right < std::ssize(values); right += 2 * apart) {
            Values& left = values[right - apart];
            const Values both = binder.combine(left, values[right]);
            const Value isPair = exists ? exists(right) : b.boolean(true);
            for (size_t field = 0; field < left.size(); ++field)
                left[field] = b.select(isPair, both[field], left[field]);
        }
    }
    return values[0];
}

Coordinates cornerOfBlock(Binder& binder, const Coordinates& result) {
    Builder& b = binder.builder();
    return zip(b, Op::Add, binder.coordinatesAt(BROOK_HEADER(first)),
               zip(b, Op::Mul, result, binder.coordinatesAt(BROOK_HEADER(block))));
}

Values loadPartial(Binder& binder, Value row, Value x) {
    return binder.io().load(partialElement(binder.kernel()),
                            {binder.layout().partialsIn(), row, x});
}

void storePartial(Binder& binder, Value row, Value x, const Values& values) {
    Builder& b = binder.builder();
    const Kernel& kernel = binder.kernel();
    const ArgumentLayout& layout = binder.layout();
    const ParameterValues results = binder.resultsIn(values);
    b.ifThen(
        b.bitAnd(b.eq(binder.argument(BROOK_HEADER(chunks), Scalar::I64), b.i64(1)),
                 b.eq(binder.argument(BROOK_HEADER(keepsPartials), Scalar::I64), b.i64(0))),
        [&] {
            for (int result = 0; result < std::ssize(results); ++result) {
                if (results[result].empty()) continue;
                const Value start = binder.argument(layout.offsetOf(result), Scalar::I64);
                binder.io().store(kernel.parameters[result].element,
                                  {layout.bufferOf(result), b.add(start, row), x}, results[result]);
            }
        },
        [&] { binder.io().store(partialElement(kernel), {layout.partialsOut(), row, x}, values); });
}

} // namespace brook::codegen

#include "codegen/cpu/lane_totals.h"

#include "ir/fold.h"

#include <cmath>

namespace brook::cpu {
namespace {

using namespace ir;

Scalar signedLike(Scalar type) { return type == Scalar::F32 ? Scalar::I32 : Scalar::I64; }

} // namespace

LaneTotals::LaneTotals(Builder& builder, std::span<const Op> joins, std::span<const Scalar> types)
    : b_(builder) {
    const auto highest = [&](Scalar type) {
        return b_.variableWith("bits", b_.constant(Constant::highest(type)));
    };
    for (size_t field = 0; field < joins.size(); ++field) {
        const Op join = joins[field];
        const Scalar type = types[field];
        if (!isFloat(type)) {
            totals_.push_back(
                {join, b_.variableWith("total", b_.constant(identityOf(join, type)))});
            continue;
        }
        const Value none = b_.floating(type, join == Op::Min ? HUGE_VAL : -HUGE_VAL);
        totals_.push_back({join, b_.variableWith("total", none), highest(signedLike(type)),
                           highest(unsignedOfSize(sizeOf(type)))});
    }
}

void LaneTotals::add(const Values& values) {
    for (size_t field = 0; field < totals_.size(); ++field) {
        const Total& total = totals_[field];
        const Value value = values[field];
        const Value old = b_.get(total.variable);
        if (!isFloat(b_.typeOf(value))) {
            b_.set(total.variable, b_.binary(total.join, old, value));
            continue;
        }
        const Value wins = total.join == Op::Min ? b_.lt(value, old) : b_.lt(old, value);
        b_.set(total.variable, b_.select(wins, value, old));
        for (const int lowest : {total.lowestSigned, total.lowestUnsigned}) {
            const Value bits = b_.get(lowest);
            b_.set(lowest, b_.min(bits, b_.bitcast(value, b_.typeOf(bits))));
        }
    }
}

Value LaneTotals::exactExtreme(const Total& total) {
    const Value rough = b_.get(total.variable);
    const Scalar type = b_.typeOf(rough);
    const bool isMin = total.join == Op::Min;
    // If the total is this number or its equal, no value that was seen can have lower bits.
    const auto wasSeen = [&](Value number, bool isNegative) {
        const Value lowest = b_.get(isNegative ? total.lowestSigned : total.lowestUnsigned);
        return b_.eq(lowest, b_.bitcast(number, b_.typeOf(lowest)));
    };
    const Value bestZero = b_.floating(type, isMin ? -0.0 : 0.0);
    const Value none = b_.floating(type, isMin ? HUGE_VAL : -HUGE_VAL);
    const Value ifZero = b_.select(wasSeen(bestZero, isMin), bestZero, rough);
    const Value ifNone = b_.select(wasSeen(none, !isMin), none, b_.floating(type, NAN));
    return b_.select(b_.eq(rough, bestZero), ifZero, b_.select(b_.eq(rough, none), ifNone, rough));
}

Values LaneTotals::get() {
    Values values;
    for (const Total& total : totals_)
        values.push_back(total.lowestSigned < 0 ? b_.get(total.variable) : exactExtreme(total));
    return values;
}

} // namespace brook::cpu

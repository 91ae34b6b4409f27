#include "codegen/cpu/lane_totals.h"

#include "ir/fold.h"

namespace brook::cpu {
namespace {

using namespace ir;

Scalar keyTypeOf(Scalar type) {
    return type == Scalar::F32 ? Scalar::I32 : type == Scalar::F64 ? Scalar::I64 : type;
}

/// Turns a float's bits into an int of the same order, and back. The highest and the lowest int
/// stand for NaNs.
Value flipNegatives(Builder& b, Value bits) {
    const Scalar type = b.typeOf(bits);
    return b.binary(Op::Xor, bits,
                    b.bitAnd(b.shr(bits, bitsOf(type) - 1), b.constant(Constant::highest(type))));
}

} // namespace

LaneTotals::LaneTotals(Builder& builder, std::span<const Op> joins, std::span<const Scalar> types)
    : b_(builder) {
    for (size_t field = 0; field < joins.size(); ++field) {
        const Value none = b_.constant(identityOf(joins[field], keyTypeOf(types[field])));
        totals_.push_back({joins[field], types[field], b_.variableWith("total", none)});
    }
}

void LaneTotals::add(const Values& values) {
    for (size_t field = 0; field < totals_.size(); ++field) {
        const auto [join, type, variable] = totals_[field];
        Value key = values[field];
        if (isFloat(type)) {
            const Value isNan = b_.ne(key, key);
            key = b_.select(isNan, b_.constant(identityOf(join, keyTypeOf(type))),
                            flipNegatives(b_, b_.bitcast(key, keyTypeOf(type))));
        }
        b_.set(variable, b_.binary(join, b_.get(variable), key));
    }
}

Values LaneTotals::get() {
    Values values;
    for (const auto [join, type, variable] : totals_) {
        const Value key = b_.get(variable);
        values.push_back(isFloat(type) ? b_.bitcast(flipNegatives(b_, key), type) : key);
    }
    return values;
}

} // namespace brook::cpu

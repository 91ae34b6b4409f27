#include "codegen/cpu/llvm/lane_progression.h"

namespace brook::cpu {
namespace {

using ir::Op;
using llvm::Value;

constexpr int64_t widestStep = 1 << 12;

std::optional<Progression> scaled(LaneBuilder& b, const Progression& given, int64_t factor) {
    const int64_t step = given.step * factor;
    if (step == 0 || std::abs(step) > widestStep) return std::nullopt;
    return Progression{b.CreateMul(given.first, b.getInt32(factor)), static_cast<int>(step),
                       given.guard};
}

/// One check of the two ends stands for a clamp in every lane.
Progression clamped(LaneBuilder& b, Op op, ir::Scalar type, Progression given, Value* limit) {
    Value* lowest = b.constant(ir::Constant::lowest(type));
    Value* highest = b.constant(ir::Constant::highest(type));
    if (given.guard == b.getTrue() && !given.low) {
        given.low = lowest;
        given.high = highest;
    }
    const auto bound = [&](Value* old) -> Value* {
        const auto pick = op == Op::Min ? llvm::Intrinsic::smin : llvm::Intrinsic::smax;
        return old && isSigned(type) ? b.CreateBinaryIntrinsic(pick, old, limit) : nullptr;
    };
    given.low = bound(given.low);
    given.high = bound(given.high);
    if (given.period) {
        Value* leavesPeriod =
            op == Op::Max ? b.CreateIsNull(limit)
                          : b.CreateICmpSGE(limit, b.CreateSub(given.period, b.getInt32(1)));
        given.wrapsOnce = b.CreateAnd(leavesPeriod, given.wrapsOnce);
    }

    // The vector's reach is subtracted from the limits, and not added to the subscript, since the
    // limits seldom change within a loop.
    const auto wide = [&](Value* value) {
        return b.CreateIntCast(value, b.getInt64Ty(), isSigned(type));
    };
    const int64_t reach = int64_t{given.step} * (b.lanes() - 1);
    const auto require = [&](llvm::CmpInst::Predicate comparison, Value* end, int64_t distance) {
        Value* holds = b.CreateICmp(comparison, wide(given.first),
                                    b.CreateSub(wide(end), b.getInt64(distance)));
        given.guard = b.CreateAnd(holds, given.guard);
    };
    require(llvm::CmpInst::ICMP_SGE, op == Op::Max ? limit : lowest, std::min<int64_t>(reach, 0));
    require(llvm::CmpInst::ICMP_SLE, op == Op::Min ? limit : highest, std::max<int64_t>(reach, 0));
    return given;
}

/// If `guard` holds, no lane is below `first`, or more than `reach` above it.
struct Span {
    Value* first;
    Value* reach;
    Value* guard;
};

std::optional<Span> spanOf(LaneBuilder& b, const Operand& given) {
    if (const auto& lanes = given.progression; lanes && lanes->step > 0)
        return Span{lanes->first, b.getInt32(lanes->step * (b.lanes() - 1)), lanes->guard};
    if (!given.halves) return std::nullopt;
    const auto [even, odd, guard] = *given.halves;
    return Span{even, b.CreateAdd(b.CreateSub(odd, even), b.getInt32(b.lanes() / 2 - 1)), guard};
}

/// Whether no lane is negative, and at most one period ends among them.
Value* wrapsAtMostOnce(LaneBuilder& b, const Span& span, Value* period) {
    Value* room = b.CreateSub(b.getInt32(INT32_MAX), span.reach);
    return b.CreateAnd(
        b.CreateAnd(b.CreateICmpULE(span.first, room), b.CreateICmpSGT(period, span.reach)),
        span.guard);
}

/// What a remainder, or a mask of low bits, makes of rising lanes.
struct Wrapping {
    Value* first;
    Value* period;
    Value* wrapsOnce;
    Value* staysInside; ///< No period ends among the lanes, so they go on rising as before.
};

std::optional<Wrapping> wrappingOf(LaneBuilder& b, Op op, const Operand& given, Value* other) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(other);
    std::optional<Span> span = spanOf(b, given);
    if (!span || (known && known->getZExtValue() < 2U * b.lanes())) return std::nullopt;
    Value* period = other;
    if (op == Op::And) {
        if (known && !known->getValue().isMask()) return std::nullopt;
        period = b.CreateAdd(other, b.getInt32(1));
        span->guard = b.CreateAnd(b.CreateIsNull(b.CreateAnd(period, other)), span->guard);
    }
    Value* first =
        op == Op::And ? b.CreateAnd(span->first, other) : b.CreateURem(span->first, other);
    Value* once = wrapsAtMostOnce(b, *span, period);
    return Wrapping{first, period, once,
                    b.CreateAnd(once, b.CreateICmpSLT(first, b.CreateSub(period, span->reach)))};
}

} // namespace

std::optional<Progression> progressionOf(LaneBuilder& b, Op op, ir::Scalar type,
                                         const Operand& left, const Operand& right) {
    const bool isSwapped = !left.progression;
    const std::optional<Progression>& given = isSwapped ? right.progression : left.progression;
    if (!given || !isInteger(type) || sizeOf(type) != 4) return std::nullopt;
    if (op == Op::Convert) return Progression{given->first, given->step, given->guard};
    if (op == Op::Neg) return scaled(b, *given, -1);

    Value* other = isSwapped ? left.value : right.value;
    if (LaneBuilder::isVector(other)) return std::nullopt;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(other);
    switch (op) {
    case Op::Add: return Progression{b.CreateAdd(given->first, other), given->step, given->guard};
    case Op::Sub:
        return isSwapped ? Progression{b.CreateSub(other, given->first), -given->step, given->guard}
                         : Progression{b.CreateSub(given->first, other), given->step, given->guard};
    case Op::Mul: return known ? scaled(b, *given, known->getSExtValue()) : std::nullopt;
    case Op::Shl:
        return known && !isSwapped ? scaled(b, *given, int64_t{1} << known->getZExtValue())
                                   : std::nullopt;
    case Op::Rem:
    case Op::And: {
        if (isSwapped && op == Op::Rem) return std::nullopt;
        const auto wrapping = wrappingOf(b, op, isSwapped ? right : left, other);
        if (!wrapping) return std::nullopt;
        return Progression{.first = wrapping->first,
                           .step = given->step,
                           .guard = wrapping->staysInside,
                           .period = wrapping->period,
                           .wrapsOnce = wrapping->wrapsOnce};
    }
    case Op::Min:
    case Op::Max: return clamped(b, op, type, *given, other);
    default: return std::nullopt;
    }
}

Value* someLaneEquals(LaneBuilder& b, Op op, const Operand& left, const Operand& right) {
    const std::optional<Progression>& lanes =
        left.progression ? left.progression : right.progression;
    Value* other = left.progression ? right.value : left.value;
    if (op != Op::Eq || !lanes || lanes->step != 1 || lanes->guard != b.getTrue() ||
        LaneBuilder::isVector(other))
        return nullptr;
    return b.CreateICmpULT(b.CreateSub(other, lanes->first), b.getInt32(b.lanes()));
}

std::optional<Halves> halvesOf(LaneBuilder& b, Op op, ir::Scalar type, const Operand& left,
                               const Operand& right) {
    if (!isInteger(type) || sizeOf(type) != 4) return std::nullopt;
    if (op == Op::Convert) return left.halves;
    Value* other = right.value;
    if (LaneBuilder::isVector(other)) return std::nullopt;
    if (left.progression && left.progression->step == 1 &&
        ((op == Op::Div && other == b.getInt32(2)) || (op == Op::Shr && other == b.getInt32(1)))) {
        Value* first = left.progression->first;
        Value* isPlain = b.CreateICmpULE(first, b.getInt32(INT32_MAX - b.lanes()));
        return Halves{b.CreateLShr(first, 1), b.CreateLShr(b.CreateAdd(first, b.getInt32(1)), 1),
                      b.CreateAnd(isPlain, left.progression->guard)};
    }
    if (!left.halves) return std::nullopt;
    const auto [even, odd, guard] = *left.halves;
    if (op == Op::Add) return Halves{b.CreateAdd(even, other), b.CreateAdd(odd, other), guard};
    if (op == Op::Sub) return Halves{b.CreateSub(even, other), b.CreateSub(odd, other), guard};
    if (op == Op::Rem || op == Op::And) {
        const auto wrapping = wrappingOf(b, op, left, other);
        if (!wrapping) return std::nullopt;
        return Halves{wrapping->first, b.CreateAdd(wrapping->first, b.CreateSub(odd, even)),
                      wrapping->staysInside};
    }
    if ((op != Op::Min && op != Op::Max) || !isSigned(type)) return std::nullopt;
    // One check of the two ends stands for a clamp in every lane.
    const auto wide = [&](Value* value) { return b.CreateSExt(value, b.getInt64Ty()); };
    Value* last = b.CreateAdd(b.CreateAdd(wide(even), wide(b.CreateSub(odd, even))),
                              b.getInt64(b.lanes() / 2 - 1));
    Value* isInside = b.CreateICmpSLE(last, wide(op == Op::Min ? other : b.getInt32(INT32_MAX)));
    if (op == Op::Max) isInside = b.CreateAnd(isInside, b.CreateICmpSGE(even, other));
    return Halves{even, odd, b.CreateAnd(isInside, guard)};
}

Value* remainderOf(LaneBuilder& b, const Operand& dividend, Value* period,
                   const std::function<Value*()>& divide) {
    // LLVM turns a constant period into a multiplication.
    const std::optional<Span> span = spanOf(b, dividend);
    if (!span || LaneBuilder::isVector(period) || llvm::isa<llvm::Constant>(period))
        return divide();
    const auto bySubtraction = [&] {
        Value* periods = b.CreateSub(span->first, b.CreateURem(span->first, period));
        Value* rest = b.CreateSub(dividend.value, b.broadcast(periods));
        return LlvmValues{b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, rest,
                                                  b.CreateSub(rest, b.broadcast(period)))};
    };
    return b.usually(wrapsAtMostOnce(b, *span, period), bySubtraction,
                     [&] { return LlvmValues{divide()}; })[0];
}

} // namespace brook::cpu

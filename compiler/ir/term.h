// The number type with which a formula writes IR: see Note [Formulas] in formulas/numbers.h.
#pragma once

#include "formulas/numbers.h"
#include "ir/builder.h"

namespace brook::ir {

/// Where this thread's terms go, while it exists.
struct Tracing {
    explicit Tracing(bool takesRareCase) : takesRareCase(takesRareCase) { current = this; }
    ~Tracing() { current = nullptr; }
    Tracing(const Tracing&) = delete;
    Tracing& operator=(const Tracing&) = delete;

    static inline thread_local Tracing* current = nullptr;

    Builder builder;
    bool takesRareCase;
    Value isRare; ///< The condition of the `seldom` whose rare case was left out.
};

template <typename Native> constexpr Scalar scalarOf() {
    constexpr bool isWide = sizeof(Native) == 8;
    if (std::is_same_v<Native, bool>) return Scalar::Bool;
    if (std::is_floating_point_v<Native>) return isWide ? Scalar::F64 : Scalar::F32;
    if (std::is_signed_v<Native>) return isWide ? Scalar::I64 : Scalar::I32;
    return isWide ? Scalar::U64 : Scalar::U32;
}

/// A value of the IR, which behaves as a `Native` does.
template <typename Native> class Term {
public:
    using Truth = Term<bool>;

    Term() = default;
    explicit Term(Value value) : value_(value) {}
    /// A wider constant is refused, since native code would compute in its type.
    template <formulas::NativeNumber Given>
        requires std::is_same_v<std::common_type_t<Native, Given>, Native>
    Term(Given constant)
        : value_(std::is_floating_point_v<Native>
                     ? builder().floating(scalarOf<Native>(), static_cast<double>(constant))
                     : builder().constant(scalarOf<Native>(), static_cast<int64_t>(constant))) {}

    Value value() const { return value_; }
    static Builder& builder() { return Tracing::current->builder; }

    friend Term operator+(Term a, Term b) { return Term(apply(Op::Add, a, b)); }
    friend Term operator-(Term a, Term b) { return Term(apply(Op::Sub, a, b)); }
    friend Term operator*(Term a, Term b) { return Term(apply(Op::Mul, a, b)); }
    friend Term operator/(Term a, Term b) { return Term(apply(Op::Div, a, b)); }
    friend Term operator&(Term a, Term b) { return Term(apply(Op::And, a, b)); }
    friend Term operator|(Term a, Term b) { return Term(apply(Op::Or, a, b)); }
    friend Term operator^(Term a, Term b) { return Term(apply(Op::Xor, a, b)); }
    friend Term operator<<(Term a, Term b) { return Term(apply(Op::Shl, a, b)); }
    friend Term operator>>(Term a, Term b) { return Term(apply(Op::Shr, a, b)); }
    friend Term operator&&(Term a, Term b) { return a & b; }
    friend Term operator||(Term a, Term b) { return a | b; }
    friend Truth operator==(Term a, Term b) { return Truth(apply(Op::Eq, a, b)); }
    friend Truth operator!=(Term a, Term b) { return Truth(apply(Op::Ne, a, b)); }
    friend Truth operator<(Term a, Term b) { return Truth(apply(Op::Lt, a, b)); }
    friend Truth operator<=(Term a, Term b) { return Truth(apply(Op::Le, a, b)); }
    friend Truth operator>(Term a, Term b) { return b < a; }
    friend Truth operator>=(Term a, Term b) { return b <= a; }
    Term operator-() const { return Term(builder().neg(value_)); }
    Term operator!() const { return Term(builder().bitNot(value_)); }

    friend Term abs(Term x) { return Term(builder().call("fabs", {x.value_})); }
    friend Term floor(Term x) { return Term(builder().call("floor", {x.value_})); }
    friend Term sqrt(Term x) { return Term(builder().call("sqrt", {x.value_})); }
    friend Term fma(Term a, Term b, Term c) {
        return Term(builder().call("fma", {a.value_, b.value_, c.value_}));
    }
    friend Term select(const Truth& condition, Term a, Term b) {
        return Term(builder().select(condition.value(), a.value_, b.value_));
    }

private:
    static Value apply(Op op, Term a, Term b) { return builder().binary(op, a.value_, b.value_); }

    Value value_;
};

template <typename To, typename From> Term<To> convert(Term<From> x) {
    return Term<To>(x.builder().convert(x.value(), scalarOf<To>()));
}

template <typename To, typename From> Term<To> bitcast(Term<From> x) {
    return Term<To>(x.builder().bitcast(x.value(), scalarOf<To>()));
}

auto seldom(Term<bool> isRare, const auto& rare, const auto& usual) {
    if (Tracing::current->takesRareCase) return rare();
    Tracing::current->isRare = isRare.value();
    return usual();
}

} // namespace brook::ir

template <typename T> struct brook::formulas::NumberTraits<brook::ir::Term<T>> {
    using Native = T;
    template <typename Other> using With = ir::Term<Other>;
};

// The operators of the host's vectors, which compute as those of kernels do. They are templates, so
// a program's own operators win.
#ifndef BROOK_CORE_VECTOR_ARITHMETIC_H
#define BROOK_CORE_VECTOR_ARITHMETIC_H

#include "api.h"

namespace brook {
namespace detail {

template <bool, typename T = void> struct If {};
template <typename T> struct If<true, T> {
    typedef T Type;
};

template <typename T> struct IsFloat {
    enum { value = 0 };
};
template <> struct IsFloat<float> {
    enum { value = 1 };
};
template <> struct IsFloat<double> {
    enum { value = 1 };
};

/// An enum's underlying type, or the type that it promotes to if it names none.
template <typename T, bool isEnum = __is_enum(T)> struct NumberOf {
    typedef int Type;
};
template <typename T> struct NumberOf<T, true> {
    typedef __underlying_type(T) Underlying;
    // The template loses where it ties with one of the first two. The last takes an `enum class`.
    static int promoted(int, int);
    static long promoted(long, int);
    template <typename Any> static Underlying promoted(Underlying, Any);
    static Underlying promoted(...);
    static T value();
    typedef __typeof__(promoted(value(), 0)) Type;
};

/// What a scalar or a vector is made of. Any other type has a count of zero.
template <typename T> struct Parts {
    typedef typename NumberOf<T>::Type Scalar;
    static const int count = __is_enum(T) ? 1 : 0;
};
template <typename Scalar, int count> struct VectorOf {};
template <typename Scalar> struct VectorOf<Scalar, 1> {
    typedef Scalar Type;
};

template <typename A, typename B>
struct IfAlike : If<(Parts<A>::count > 1 && Parts<A>::count == Parts<B>::count)> {};

template <typename T>
typename If<Parts<T>::count == 1, typename Parts<T>::Scalar>::Type partOf(const T& scalar, int) {
    return scalar;
}
template <typename T>
typename If<(Parts<T>::count > 1), typename Parts<T>::Scalar>::Type partOf(const T& vector, int i) {
    return (&vector.x)[i];
}
template <typename T> typename Parts<T>::Scalar& partIn(T& value, int i) {
    return reinterpret_cast<typename Parts<T>::Scalar*>(&value)[i];
}

/// The type to which C converts these operands, with scalars broadcast.
template <typename A, typename B = A, typename C = A> struct Common {
    typedef __typeof__(typename Parts<A>::Scalar() + typename Parts<B>::Scalar() +
                       typename Parts<C>::Scalar()) Scalar;
    static const int ofTwo = Parts<A>::count > Parts<B>::count ? Parts<A>::count : Parts<B>::count;
    static const int longest = ofTwo > Parts<C>::count ? ofTwo : Parts<C>::count;
    template <typename T> struct Fits {
        enum { value = Parts<T>::count == 1 || (Parts<T>::count == longest && longest > 0) };
    };
    /// Zero if they do not go together.
    static const int count = Fits<A>::value && Fits<B>::value && Fits<C>::value ? longest : 0;
};

/// A float saturates, and a NaN gives 0.
template <typename To, typename From> To converted(From value) {
    const bool isBool = To(2) == To(1);
    if (IsFloat<To>::value || !IsFloat<From>::value || isBool) return static_cast<To>(value);
    const bool isSigned = To(-1) < To(1);
    const uint64_t highest = ~uint64_t(0) >> (64 - 8 * sizeof(To) + isSigned);
    const double number = static_cast<double>(value);
    if (number >= static_cast<double>(highest)) return static_cast<To>(highest);
    if (number > (isSigned ? -static_cast<double>(highest) - 1 : 0)) return static_cast<To>(value);
    return isSigned && number < 0 ? static_cast<To>(~highest) : To();
}

/// Each operator on one component. Integers wrap around, and never trap.
template <typename T, bool isFloat = IsFloat<T>::value> struct Operators {
    static T add(T a, T b) { return static_cast<T>(wide(a) + wide(b)); }
    static T subtract(T a, T b) { return static_cast<T>(wide(a) - wide(b)); }
    static T multiply(T a, T b) { return static_cast<T>(wide(a) * wide(b)); }
    static T divide(T a, T b) { return b == 0 ? a : isMinusOne(b) ? negate(a) : a / b; }
    static T remainder(T a, T b) { return b == 0 || isMinusOne(b) ? 0 : a % b; }
    static T bitAnd(T a, T b) { return a & b; }
    static T bitOr(T a, T b) { return a | b; }
    static T bitXor(T a, T b) { return a ^ b; }
    static T shiftLeft(T a, T b) { return static_cast<T>(wide(a) << wide(b) % (8 * sizeof a)); }
    static T shiftRight(T a, T b) { return a >> wide(b) % (8 * sizeof a); }
    static T negate(T a) { return subtract(0, a); }

private:
    static uint64_t wide(T a) { return static_cast<uint64_t>(a); }
    static bool isMinusOne(T a) { return a == T(-1) && a < 1; }
};
template <typename T> struct Operators<T, true> {
    static T add(T a, T b) { return a + b; }
    static T subtract(T a, T b) { return a - b; }
    static T multiply(T a, T b) {
        // Keeps the host's compiler from fusing it with an addition.
#ifdef __FP_FAST_FMA
        const volatile T product = a * b;
        return product;
#else
        return a * b;
#endif
    }
    static T divide(T a, T b) { return a / b; }
    static T remainder(T a, T b) { return static_cast<T>(__builtin_fmod(a, b)); }
    static T negate(T a) { return -a; }
};

template <typename Result, typename A, typename B, typename Scalar>
Result zip(const A& a, const B& b, Scalar (*operation)(Scalar, Scalar)) {
    Result result;
    for (int i = 0; i < Parts<Result>::count; ++i)
        partIn(result, i) =
            operation(converted<Scalar>(partOf(a, i)), converted<Scalar>(partOf(b, i)));
    return result;
}

/// The result of an operator on a vector and on a scalar that does not widen it. A double does not
/// widen floats, since it may be a literal.
template <typename V>
struct Promoted
    : VectorOf<typename Common<V>::Scalar, (Parts<V>::count > 1 ? Parts<V>::count : 0)> {
    typedef typename Common<V>::Scalar Scalar;
};

template <typename A, typename B> struct IsSame {
    enum { value = 0 };
};
template <typename A> struct IsSame<A, A> {
    enum { value = 1 };
};

template <typename V, typename S> struct Widens {
    enum {
        value = Parts<V>::count > 1 && !IsFloat<typename Parts<V>::Scalar>::value &&
                !IsSame<typename Common<V>::Scalar, typename Common<V, S>::Scalar>::value
    };
};

/// The result of any other operator with a vector.
template <typename A, typename B>
struct Mixed
    : VectorOf<typename Common<A, B>::Scalar, ((Parts<A>::count > 1 && Parts<B>::count > 1) ||
                                                       Widens<A, B>::value || Widens<B, A>::value
                                                   ? Common<A, B>::count
                                                   : 0)> {
    typedef typename Common<A, B>::Scalar Scalar;
};

/// A shift has the type of its left side.
template <typename A, typename B>
struct Shifted
    : VectorOf<typename Common<A>::Scalar, (Common<A, B>::count > 1 ? Common<A, B>::count : 0)> {
    typedef typename Common<A>::Scalar Scalar;
};

template <typename V, typename S>
struct Updated : If<(Parts<V>::count > 1 && Common<V, S>::count == Parts<V>::count), V&> {};

template <typename V, typename Other> V& assign(V& vector, const Other& other) {
    for (int i = 0; i < Parts<V>::count; ++i)
        partIn(vector, i) = converted<typename Parts<V>::Scalar>(partOf(other, i));
    return vector;
}

} // namespace detail
} // namespace brook

#define BROOK_DETAIL_PARTS(Whole, Part, length)                                                    \
    template <> struct Parts<Whole> {                                                              \
        typedef Part Scalar;                                                                       \
        static const int count = length;                                                           \
    };
#define BROOK_DETAIL_VECTOR_OF(T, length)                                                          \
    BROOK_DETAIL_PARTS(::T##length, T, length)                                                     \
    template <> struct VectorOf<T, length> {                                                       \
        typedef ::T##length Type;                                                                  \
    };
#define BROOK_DETAIL_ARITHMETIC_OF(T)                                                              \
    namespace brook {                                                                              \
    namespace detail {                                                                             \
    BROOK_DETAIL_PARTS(T, T, 1)                                                                    \
    BROOK_DETAIL_VECTOR_OF(T, 2) BROOK_DETAIL_VECTOR_OF(T, 3) BROOK_DETAIL_VECTOR_OF(T, 4)         \
    }                                                                                              \
    }

namespace brook {
namespace detail {
BROOK_DETAIL_PARTS(signed char, char, 1)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
BROOK_DETAIL_PARTS(long long, long, 1)
BROOK_DETAIL_PARTS(unsigned long long, unsigned long, 1)
#pragma GCC diagnostic pop
} // namespace detail
} // namespace brook

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and types.
#define BROOK_DETAIL_OPERATOR_ON(op, name, Result, left, right)                                    \
    typename Result::Type operator op(left, right) {                                               \
        return brook::detail::zip<typename Result::Type>(                                          \
            a, b, brook::detail::Operators<typename Result::Scalar>::name);                        \
    }
#define BROOK_DETAIL_AND ,
#define BROOK_DETAIL_VECTOR_UPDATE(op, update)                                                     \
    template <typename V, typename S>                                                              \
    typename brook::detail::Updated<V, S>::Type operator update(V& a, const S& b) {                \
        return brook::detail::assign(a, ::operator op(a, b));                                      \
    }
#define BROOK_DETAIL_OPERATOR(op, update, name)                                                    \
    template <typename A, typename B>                                                              \
    BROOK_DETAIL_OPERATOR_ON(op, name, brook::detail::Mixed<A BROOK_DETAIL_AND B>, const A& a,     \
                             const B& b)                                                           \
    template <typename V>                                                                          \
    BROOK_DETAIL_OPERATOR_ON(op, name, brook::detail::Promoted<V>, const V& a,                     \
                             typename brook::detail::Promoted<V>::Scalar b)                        \
    template <typename V>                                                                          \
    BROOK_DETAIL_OPERATOR_ON(op, name, brook::detail::Promoted<V>,                                 \
                             typename brook::detail::Promoted<V>::Scalar a, const V& b)            \
    BROOK_DETAIL_VECTOR_UPDATE(op, update)
#define BROOK_DETAIL_SHIFT(op, update, name)                                                       \
    template <typename A, typename B>                                                              \
    BROOK_DETAIL_OPERATOR_ON(op, name, brook::detail::Shifted<A BROOK_DETAIL_AND B>, const A& a,   \
                             const B& b)                                                           \
    BROOK_DETAIL_VECTOR_UPDATE(op, update)
// NOLINTEND(bugprone-macro-parentheses)

BROOK_DETAIL_OPERATOR(+, +=, add)
BROOK_DETAIL_OPERATOR(-, -=, subtract)
BROOK_DETAIL_OPERATOR(*, *=, multiply)
BROOK_DETAIL_OPERATOR(/, /=, divide)
BROOK_DETAIL_OPERATOR(%, %=, remainder)
BROOK_DETAIL_OPERATOR(&, &=, bitAnd)
BROOK_DETAIL_OPERATOR(|, |=, bitOr)
BROOK_DETAIL_OPERATOR(^, ^=, bitXor)
BROOK_DETAIL_SHIFT(<<, <<=, shiftLeft)
BROOK_DETAIL_SHIFT(>>, >>=, shiftRight)

template <typename V> typename brook::detail::Promoted<V>::Type operator+(const V& a) {
    return ::operator*(a, 1);
}
template <typename V> typename brook::detail::Promoted<V>::Type operator-(const V& a) {
    typedef brook::detail::Promoted<V> Result;
    typename Result::Type result;
    for (int i = 0; i < brook::detail::Parts<V>::count; ++i)
        brook::detail::partIn(result, i) =
            brook::detail::Operators<typename Result::Scalar>::negate(brook::detail::partOf(a, i));
    return result;
}
template <typename V> typename brook::detail::Promoted<V>::Type operator~(const V& a) {
    return ::operator^(a, ~typename brook::detail::Promoted<V>::Scalar());
}

#endif

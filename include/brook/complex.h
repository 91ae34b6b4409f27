// Complex numbers for kernels and for the host, with the same bits on both. They are laid out as
// C's and NumPy's are.
#ifndef BROOK_COMPLEX_H
#define BROOK_COMPLEX_H

#include <brook/math.h>

namespace brook {

template <typename T> struct Complex {
    T re, im;

    Complex(T real = T(), T imaginary = T()) : re(real), im(imaginary) {}
    template <typename U> explicit Complex(const Complex<U>& z) : re(T(z.re)), im(T(z.im)) {}

    T real() const { return re; }
    T imag() const { return im; }

    friend Complex operator+(Complex a) { return a; }
    friend Complex operator-(Complex a) { return Complex(-a.re, -a.im); }
    friend Complex operator+(Complex a, Complex b) { return Complex(a.re + b.re, a.im + b.im); }
    friend Complex operator-(Complex a, Complex b) { return Complex(a.re - b.re, a.im - b.im); }
    friend Complex operator*(Complex a, Complex b) {
        return Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    }
    /// Smith's method, which does not square the divisor's parts.
    friend Complex operator/(Complex a, Complex b) {
        if (brook::math::abs(b.re) < brook::math::abs(b.im)) {
            a = Complex(a.im, -a.re);
            b = Complex(b.im, -b.re);
        }
        const T ratio = b.im == 0 ? b.im : b.im / b.re;
        return Complex(a.re + a.im * ratio, a.im - a.re * ratio) / (b.re + b.im * ratio);
    }

    friend Complex operator+(Complex a, T b) { return Complex(a.re + b, a.im); }
    friend Complex operator+(T a, Complex b) { return Complex(a + b.re, b.im); }
    friend Complex operator-(Complex a, T b) { return Complex(a.re - b, a.im); }
    friend Complex operator-(T a, Complex b) { return Complex(a - b.re, -b.im); }
    friend Complex operator*(Complex a, T b) { return Complex(a.re * b, a.im * b); }
    friend Complex operator*(T a, Complex b) { return Complex(a * b.re, a * b.im); }
    friend Complex operator/(Complex a, T b) { return Complex(a.re / b, a.im / b); }

    template <typename U> Complex& operator+=(U other) { return *this = *this + other; }
    template <typename U> Complex& operator-=(U other) { return *this = *this - other; }
    template <typename U> Complex& operator*=(U other) { return *this = *this * other; }
    template <typename U> Complex& operator/=(U other) { return *this = *this / other; }

    friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
    friend bool operator!=(Complex a, Complex b) { return !(a == b); }

    friend Complex pow(Complex base, Complex exponent) {
        if (exponent == Complex()) return Complex(1);
        return base == Complex() ? base : exp(exponent * log(base));
    }
};

template <typename T> Complex<T> polar(T length, T angle) {
    return Complex<T>(length * brook::math::cos(angle), length * brook::math::sin(angle));
}

template <typename T> T real(Complex<T> z) { return z.re; }
template <typename T> T imag(Complex<T> z) { return z.im; }
template <typename T> Complex<T> conj(Complex<T> z) { return Complex<T>(z.re, -z.im); }
/// The square of `abs`, as in C++'s library.
template <typename T> T norm(Complex<T> z) { return z.re * z.re + z.im * z.im; }
template <typename T> T abs(Complex<T> z) { return brook::math::hypot(z.re, z.im); }
template <typename T> T arg(Complex<T> z) { return brook::math::atan2(z.im, z.re); }

template <typename T> Complex<T> exp(Complex<T> z) {
    const T length = brook::math::exp(z.re);
    return z.im == 0 ? Complex<T>(length, z.im) : polar(length, z.im);
}
template <typename T> Complex<T> log(Complex<T> z) {
    return Complex<T>(brook::math::log(abs(z)), arg(z));
}

/// Takes the larger part from a sum and the smaller from that, so that nothing cancels.
template <typename T> Complex<T> sqrt(Complex<T> z) {
    const T larger = brook::math::sqrt(abs(z) / 2 + brook::math::abs(z.re) / 2);
    const T smaller = larger == 0 ? larger : brook::math::abs(z.im) / (2 * larger);
    return Complex<T>(z.re < 0 ? smaller : larger,
                      brook::math::copysign(z.re < 0 ? larger : smaller, z.im));
}

template <typename T> Complex<T> sinh(Complex<T> z) {
    return Complex<T>(brook::math::sinh(z.re) * brook::math::cos(z.im),
                      brook::math::cosh(z.re) * brook::math::sin(z.im));
}
template <typename T> Complex<T> cosh(Complex<T> z) {
    return Complex<T>(brook::math::cosh(z.re) * brook::math::cos(z.im),
                      brook::math::sinh(z.re) * brook::math::sin(z.im));
}
/// By the sum rule, which unlike sinh / cosh cannot overflow.
template <typename T> Complex<T> tanh(Complex<T> z) {
    const T x = brook::math::tanh(z.re);
    const T y = brook::math::tan(z.im);
    return Complex<T>(x, y) / Complex<T>(1, x * y);
}
template <typename T> Complex<T> sin(Complex<T> z) {
    const Complex<T> turned = sinh(Complex<T>(-z.im, z.re));
    return Complex<T>(turned.im, -turned.re);
}
template <typename T> Complex<T> cos(Complex<T> z) { return cosh(Complex<T>(-z.im, z.re)); }
template <typename T> Complex<T> tan(Complex<T> z) {
    const Complex<T> turned = tanh(Complex<T>(-z.im, z.re));
    return Complex<T>(turned.im, -turned.re);
}

} // namespace brook

typedef brook::Complex<float> complexf;
typedef brook::Complex<double> complexd;

#endif

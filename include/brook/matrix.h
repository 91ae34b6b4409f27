// Small matrices for kernels and for the host, with the same bits on both. Sums run from the first
// term to the last.
#ifndef BROOK_MATRIX_H
#define BROOK_MATRIX_H

#include <brook/math.h>

namespace brook {

/// In row-major order. It starts at zero in a kernel, and with `= {}` on the host.
template <typename T, int Rows, int Columns> struct Matrix {
    typedef T Row[Columns];

    T at[Rows][Columns];

    static Matrix identity() {
        Matrix result;
        for (int i = 0; i < Rows; ++i)
            for (int j = 0; j < Columns; ++j) result[i][j] = T(i == j);
        return result;
    }

    Row& operator[](int row) { return at[row]; }
    const Row& operator[](int row) const { return at[row]; }

    Matrix& operator+=(const Matrix& other) {
        for (int i = 0; i < Rows; ++i)
            for (int j = 0; j < Columns; ++j) at[i][j] += other[i][j];
        return *this;
    }
    Matrix& operator-=(const Matrix& other) { return *this += -other; }
    Matrix& operator*=(T factor) {
        for (int i = 0; i < Rows; ++i)
            for (int j = 0; j < Columns; ++j) at[i][j] *= factor;
        return *this;
    }
    Matrix& operator/=(T divisor) {
        for (int i = 0; i < Rows; ++i)
            for (int j = 0; j < Columns; ++j) at[i][j] /= divisor;
        return *this;
    }
    Matrix& operator*=(const Matrix<T, Columns, Columns>& other) { return *this = *this * other; }

    friend Matrix operator-(Matrix a) { return a *= T(-1); }
    friend Matrix operator+(Matrix a, const Matrix& b) { return a += b; }
    friend Matrix operator-(Matrix a, const Matrix& b) { return a -= b; }
    friend Matrix operator*(Matrix a, T b) { return a *= b; }
    friend Matrix operator*(T a, Matrix b) { return b *= a; }
    friend Matrix operator/(Matrix a, T b) { return a /= b; }

    friend bool operator==(const Matrix& a, const Matrix& b) {
        bool areEqual = true;
        for (int i = 0; i < Rows; ++i)
            for (int j = 0; j < Columns; ++j) areEqual = areEqual && a[i][j] == b[i][j];
        return areEqual;
    }
    friend bool operator!=(const Matrix& a, const Matrix& b) { return !(a == b); }
};

template <typename T, int Rows, int Inner, int Columns>
Matrix<T, Rows, Columns> operator*(const Matrix<T, Rows, Inner>& a,
                                   const Matrix<T, Inner, Columns>& b) {
    Matrix<T, Rows, Columns> product;
    for (int i = 0; i < Rows; ++i) {
        for (int j = 0; j < Columns; ++j) {
            T sum = a[i][0] * b[0][j];
            for (int k = 1; k < Inner; ++k) sum += a[i][k] * b[k][j];
            product[i][j] = sum;
        }
    }
    return product;
}

template <typename T, int Rows, int Columns>
Matrix<T, Columns, Rows> transpose(const Matrix<T, Rows, Columns>& a) {
    Matrix<T, Columns, Rows> result;
    for (int i = 0; i < Rows; ++i)
        for (int j = 0; j < Columns; ++j) result[j][i] = a[i][j];
    return result;
}

template <typename T, int N> T trace(const Matrix<T, N, N>& a) {
    T sum = a[0][0];
    for (int i = 1; i < N; ++i) sum += a[i][i];
    return sum;
}

template <typename T> T determinant(const Matrix<T, 1, 1>& a) { return a[0][0]; }
template <typename T, int N> T determinant(const Matrix<T, N, N>& a);

namespace detail {

template <typename T, int N> T cofactor(const Matrix<T, N, N>& a, int row, int column) {
    Matrix<T, N - 1, N - 1> rest;
    for (int i = 0; i < N - 1; ++i)
        for (int j = 0; j < N - 1; ++j) rest[i][j] = a[i + (i >= row)][j + (j >= column)];
    const T value = determinant(rest);
    return (row + column) % 2 == 0 ? value : -value;
}

template <typename T, int N, typename Vector> Matrix<T, N, 1> columnOf(const Vector& v) {
    Matrix<T, N, 1> column;
    for (int i = 0; i < N; ++i) column[i][0] = v[i];
    return column;
}

template <typename Vector, typename T, int N> Vector vectorOf(const Matrix<T, N, 1>& column) {
    Vector v;
    for (int i = 0; i < N; ++i) v[i] = column[i][0];
    return v;
}

} // namespace detail

template <typename T, int N> T determinant(const Matrix<T, N, N>& a) {
    T sum = a[0][0] * detail::cofactor(a, 0, 0);
    for (int j = 1; j < N; ++j) sum += a[0][j] * detail::cofactor(a, 0, j);
    return sum;
}

/// By cofactors, so it has no branches. That of a singular matrix holds infinities or NaNs.
template <typename T, int N> Matrix<T, N, N> inverse(const Matrix<T, N, N>& a) {
    Matrix<T, N, N> adjugate;
    for (int i = 0; i < N; ++i)
        for (int j = 0; j < N; ++j) adjugate[j][i] = detail::cofactor(a, i, j);
    return adjugate / determinant(a);
}

} // namespace brook

// A vector is a column on the right of a matrix, and a row on its left.
#define BROOK_DETAIL_MATRIX(T, Rows, Columns)                                                      \
    typedef brook::Matrix<T, Rows, Columns> T##Rows##x##Columns;                                   \
    namespace brook {                                                                              \
    inline Matrix<T, Rows, Columns> outer(const T##Rows& a, const T##Columns& b) {                 \
        return detail::columnOf<T, Rows>(a) * transpose(detail::columnOf<T, Columns>(b));          \
    }                                                                                              \
    inline T##Rows operator*(const Matrix<T, Rows, Columns>& a, const T##Columns& v) {             \
        return detail::vectorOf<T##Rows>(a * detail::columnOf<T, Columns>(v));                     \
    }                                                                                              \
    inline T##Columns operator*(const T##Rows& v, const Matrix<T, Rows, Columns>& a) {             \
        return detail::vectorOf<T##Columns>(transpose(a) * detail::columnOf<T, Rows>(v));          \
    }                                                                                              \
    }
#define BROOK_DETAIL_MATRICES(T, Rows)                                                             \
    BROOK_DETAIL_MATRIX(T, Rows, 2) BROOK_DETAIL_MATRIX(T, Rows, 3) BROOK_DETAIL_MATRIX(T, Rows, 4)

BROOK_DETAIL_MATRICES(float, 2)
BROOK_DETAIL_MATRICES(float, 3)
BROOK_DETAIL_MATRICES(float, 4)
BROOK_DETAIL_MATRICES(double, 2)
BROOK_DETAIL_MATRICES(double, 3)
BROOK_DETAIL_MATRICES(double, 4)

#endif

// The types for which the library's kernels have instances.
#pragma once

/// The types that kernels compute in. The rest are converted to int or float first.
#define COMPUTED_TYPES(X) X(int) X(uint) X(long) X(ulong) X(float) X(double)
#define STORED_TYPES(X)                                                                            \
    X(bool) X(char) X(uchar) X(short) X(ushort) X(half) X(bfloat16) X(fixed) X(shortfixed)
/// An element of any type moves as a number of these.
#define UNITS(X) X(uchar) X(ushort) X(uint) X(uint2) X(uint4)

// What CPU programmers would use in place of our kernels.
#pragma once

#include "job.h"

/// Works on the rows from `first` up to `end`, or on those elements if there is one row. Only a sum
/// gives a result.
using Share = float(const Job* job, int first, int end);

// cpu_scalar.cpp, cpu_plain.ispc, and cpu_tuned.ispc at two gang sizes.
#define BROOK_DECLARE_PEERS(name) Share scalar##name, plain##name, narrow##name, wide##name

extern "C" {
BROOK_DECLARE_PEERS(Saxpy);
BROOK_DECLARE_PEERS(Sum);
BROOK_DECLARE_PEERS(Mandelbrot);
BROOK_DECLARE_PEERS(BlackScholes);
BROOK_DECLARE_PEERS(Stencil);
BROOK_DECLARE_PEERS(ByteBlur);
BROOK_DECLARE_PEERS(Transpose);
BROOK_DECLARE_PEERS(Product);
BROOK_DECLARE_PEERS(NBody);
BROOK_DECLARE_PEERS(SparseProduct);
BROOK_DECLARE_PEERS(Hash);

Share openMpSaxpy, openMpSum;
}

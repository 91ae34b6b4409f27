// brcc includes this before the host code of a file whose kernels call functions of the host. Those
// must give the same bits on both sides.
#ifndef BROOK_CORE_SHARED_FUNCTIONS_H
#define BROOK_CORE_SHARED_FUNCTIONS_H

#include "../math.h"

#if defined(__clang__)
#pragma clang fp contract(off)
#elif defined(__FP_FAST_FMA) && !defined(__CUDACC__)
#pragma GCC optimize("fp-contract=off")
#endif

// The host's compiler does not see the kernels that use them.
#pragma GCC diagnostic ignored "-Wunused-function"

#endif

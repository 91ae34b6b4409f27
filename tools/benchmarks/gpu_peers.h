// What CUDA programmers would use in place of our kernels. Work starts on the default stream.
#pragma once

#include "job.h"

#include <memory>

namespace peer {

bool hasDevice();
std::shared_ptr<char> allocate(size_t bytes);
void copy(void* to, const void* from, size_t bytes);
void clear(void* memory, size_t bytes);
void wait();
/// Throws if the last call of CUDA failed.
void checkLaunch();

// Libraries.
void deviceCopy(const Job& job, size_t elementBytes);
void cubSaxpy(const Job& job);
void cubSum(const Job& job);
void cubScan(const Job& job);
void cubCompaction(const Job& job);
void cubSortPairs(const Job& job);
void cubByteHistogram(const Job& job);
void cubFloatHistogram(const Job& job);
void cublasProduct(const Job& job);
void cublasNarrowProduct(const Job& job, bool isBfloat);
void cublasMatrixVector(const Job& job);
void takeAndFreeFromPool(size_t bytes);
void launchByDriver(const Job& job);

// One output a thread.
void plainSaxpy(const Job& job);
void plainStencil(const Job& job);
void plainBlur(const Job& job);
void plainByteBlur(const Job& job);
void plainTranspose(const Job& job);
void plainProduct(const Job& job, bool fuses);
void plainMandelbrot(const Job& job);
void plainBlackScholes(const Job& job);
void plainNBody(const Job& job);
void plainSparseProduct(const Job& job);

// In place of chains of calls.
void fusedChain(const Job& job);
void conjugateGradients(const Job& job, bool isFused);

// These need extents that are multiples of 64.
void tunedStencil(const Job& job);
void tunedBlur(const Job& job);
void tunedTranspose(const Job& job);

} // namespace peer

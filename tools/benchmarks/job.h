// What our kernels and their peers agree on. C++, CUDA and ISPC all read this file.
#pragma once

#define SAXPY_FACTOR 2.7f
#define MANDELBROT_LIMIT 256
#define INTEREST_RATE 0.02f
#define VOLATILITY 0.3f
#define SOFTENING 0.01f
#define HASH_ROUNDS 8
#define SOLVER_STEPS 50
#define HISTOGRAM_BINS 256

/// The memory of one run of a peer.
struct Job {
    const void* inputs[4];
    void* output;
    int width; // Of the positions.
    int height;
};

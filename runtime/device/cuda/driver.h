// libcuda, opened at run time. Each function throws Failure if the driver reports one.
#pragma once

#include "base/failure.h"
#include "device/cuda/driver_api.h"

namespace brook::runtime::cuda {

/// Thrown during exit, since a global stream may outlive the driver.
struct DriverHasShutDown : Failure {
    using Failure::Failure;
};

void check(const char* function, int status);

template <typename... Parameters> struct Checked {
    const char* name;
    int (*unchecked)(Parameters...) = nullptr;

    void operator()(Parameters... arguments) const { check(name, unchecked(arguments...)); }
};

struct Driver {
#define BROOK_MEMBER(name, symbol, ...) Checked<__VA_ARGS__> name{#name};
    BROOK_CUDA_FUNCTIONS(BROOK_MEMBER)
#undef BROOK_MEMBER
};

/// Throws std::runtime_error if there is no driver.
const Driver& driver();

} // namespace brook::runtime::cuda

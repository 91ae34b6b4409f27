// A call of a kernel from Python. docs/python.md gives the rules.
#pragma once

#include "signature.h"

namespace brook::python {

/// The base of brook.Kernel.
class Callable {
public:
    Callable(const brook_kernel& kernel, nb::handle positional, nb::dict keywords)
        : kernel_(kernel), signature_(kernel, positional, std::move(keywords)) {}

    nb::object call(nb::handle arguments, nb::handle keywords);

private:
    const brook_kernel& kernel_;
    Signature signature_;
    std::optional<binding::KernelFacts> facts_; ///< Finding them loads the kernel.
};

} // namespace brook::python

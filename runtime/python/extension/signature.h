// A kernel's parameters as a Python function has them, and the binding of a call's arguments.
#pragma once

#include "bridge.h"

#include <span>
#include <vector>

namespace brook::python {

inline bool isElementwiseInput(const brook_parameter& parameter) {
    return parameter.kind == BROOK_INPUT || parameter.kind == BROOK_ITERATOR;
}

/// The order and the names of brook._signature, which has the rules.
class Signature {
public:
    enum Option : uint8_t { ShapeOption, DomainOption, AxisOption, KeepDimsOption, OptionCount };

    /// `positional` are numbers of parameters. `keywords` gives each name the number of its
    /// parameter, or the count of those plus that of its option.
    Signature(const brook_kernel& kernel, nb::handle positional, nb::dict keywords);

    /// An argument for each parameter and then for each option. Those left out, or None, are null.
    std::vector<nb::handle> bind(nb::handle arguments, nb::handle keywords) const;

private:
    const brook_kernel& kernel_;
    std::vector<int> positional_;
    nb::dict keywords_;
};

} // namespace brook::python

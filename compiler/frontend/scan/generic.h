// A generic kernel, as the host sees it.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

struct Generic {
    struct Instance {
        size_t kernel = 0; ///< Its index among the file's kernels.
        std::vector<ir::Element> types;
        std::vector<std::string> enumNames{}; ///< For each type; empty if it is no enum.
    };

    /// The kernel's name and parameters. A parameter of a generic type has a placeholder type.
    ir::Kernel signature;
    std::vector<bool> isConstant{};     ///< For each template parameter: whether it is an integer.
    std::vector<int> typeOfParameter{}; ///< -1 where it is not generic.
    std::vector<Instance> instances{};  ///< None if another file defines it.
};

/// Instances have names such as "add<float>". A kernel's later parts count too, since they have no
/// entry points either.
inline bool isInstance(const ir::Kernel& kernel) { return kernel.name.ends_with('>'); }

} // namespace brook::frontend

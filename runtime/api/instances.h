// Chooses the instance of a generic kernel that suits a call.
#pragma once

#include <brook/core/generated.h>

#include <span>

namespace brook::runtime {

/// `types` are those that the call names. Throws Failure unless just one instance suits.
detail::KernelImage& chooseInstance(const detail::GenericImage& generic,
                                    std::span<const detail::ElementType> types,
                                    const detail::Argument* arguments);

} // namespace brook::runtime

// A call that keeps coming back, for code that is made for it alone. All its shapes are known, and
// some of its constants.
#pragma once

#include "codegen/common/plan.h"

#include <optional>

namespace brook::codegen {

class KnownCall {
public:
    /// Takes every argument but the header and the schedule's parameters as known.
    explicit KnownCall(const Work& work);

    /// Valid while this object is unchanged.
    Work work() const;
    std::optional<ir::Constant> argument(int offset, ir::Scalar type) const;

    void forget(int offset, size_t bytes);
    void trust(int offset, size_t bytes);
    /// Fills in the header and the schedule's parameters.
    void learn(const Launch& launch);
    /// Whether all that is known of the kernel's parameters is true of this call too.
    bool matches(const Work& other) const;
    /// The known bytes, with zeros for the rest.
    std::string knownBytes() const;

private:
    Work work_;
    std::vector<std::byte> bytes_;
    std::vector<std::byte> masks_; ///< All bits are set for a known byte, and none for any other.
};

/// The optimised kernel with the call's constants and extents folded in. Its layout is unchanged.
ir::Kernel specialize(const ir::Kernel& kernel, const KnownCall& call);

} // namespace brook::codegen

// A kernel as a stencil, for each shape and each set of constants that decides its reach.
#pragma once

#include "analysis/stencil.h"
#include "codegen/common/plan.h"

#include <mutex>

namespace brook::runtime {

class Stencils {
public:
    explicit Stencils(const ir::Kernel& kernel);

    /// Takes a map over a whole shape, whose dimensions are not merged. Gives null if its loops
    /// cannot be unrolled, or if too many calls have differed. The result lasts for good.
    const analysis::Stencil* find(int rank, const codegen::Work& work,
                                  const std::vector<bool>& hasShape);
    /// Not null if it is the same for every call.
    const analysis::Stencil* ofAnyCall() const { return ofAnyCall_.get(); }

private:
    std::unique_ptr<analysis::Stencil> make(int rank, const codegen::Work& work,
                                            const std::vector<bool>& hasShape) const;

    const ir::Kernel& kernel_;
    codegen::ArgumentLayout layout_;
    std::vector<bool> decidesReach_; ///< By parameter.
    std::unique_ptr<analysis::Stencil> ofAnyCall_;
    std::mutex mutex_;
    /// By the shapes, and then by the constants.
    std::map<std::string, std::map<std::string, std::unique_ptr<analysis::Stencil>>> known_;
    size_t count_ = 0;
};

} // namespace brook::runtime

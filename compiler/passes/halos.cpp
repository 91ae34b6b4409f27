#include "passes/halos.h"

#include <algorithm>

namespace brook::passes {

Halos::Halos(const StencilChain& chain) : ofStage(chain.stages.size()) {
    for (size_t index = chain.stages.size(); index-- > 0;) {
        const auto& [stencil, links] = chain.stages[index];
        for (size_t parameter = 0; parameter < links.size(); ++parameter) {
            if (links[parameter].stage < 0) continue;
            for (int dimension = 0; dimension < chain.rank; ++dimension) {
                const analysis::Offsets offsets = stencil->reaches[parameter].value()[dimension];
                reach[dimension].include(offsets);
                for (Halo* halo : {&ofStage[links[parameter].stage], &widest}) {
                    int& before = halo->before[dimension];
                    int& after = halo->after[dimension];
                    before = std::max(before, ofStage[index].before[dimension] - offsets.low);
                    after = std::max(after, ofStage[index].after[dimension] + offsets.high);
                }
            }
        }
    }
}

bool Halos::agreeOnBorders() const {
    return std::ranges::all_of(
        reach, [](const analysis::Offsets& each) { return each.clamps || each.wraps; });
}

} // namespace brook::passes

// What a stage reads and writes while it runs at some of its positions.
#pragma once

#include "slabs/job.h"

#include <unordered_map>

namespace brook::runtime::slabs {

/// The number of the first group at or after this step of the dimension, among all of a stage's.
int64_t groupsBefore(const ir::Kernel& kernel, const Region& all, int dimension, int32_t step);
/// The elements of a `<>` input that these positions read.
Region elementsRead(const Box& input, const CallShape& shape, const Region& positions);

/// Remembers them, since calls keep coming back.
class Footprints {
public:
    /// By parameter, for the arrays. The result lasts until the next call.
    const std::vector<Footprint>& find(const Job& job, int stage, const Region& positions,
                                       int64_t firstGroup);

private:
    struct Known {
        /// The parameters that the analysis looked at, and their bytes.
        std::map<int, std::string> constants;
        std::vector<Footprint> footprints;
    };

    std::unordered_map<std::string, std::vector<Known>> known_; ///< By all else that matters.
    size_t count_ = 0;
};

} // namespace brook::runtime::slabs

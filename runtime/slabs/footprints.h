// What a stage reads and writes while it runs at some of its positions.
#pragma once

#include "slabs/job.h"

#include <unordered_map>

namespace brook::runtime::slabs {

/// The number of the first group at or after this step of the dimension, among all of a stage's.
int64_t groupsBefore(const ir::Kernel& kernel, const Region& all, int dimension, int32_t step);
/// The elements of a `<>` input that these positions read.
Region elementsRead(const Box& input, const CallShape& shape, const Region& positions);

/// For a key. None of them may have padding.
template <typename... Plain> void appendBytes(std::string& key, const Plain&... values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's own bytes are meant
    (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

/// Remembers them, since the steps of a loop come back in many groups.
class Footprints {
public:
    /// One that an analysis has looked at.
    struct Constant {
        int stage = 0;
        int parameter = 0;
        std::string bytes;

        bool isIn(const Job& job) const { return job.constantOf(stage, parameter) == bytes; }
        bool operator==(const Constant&) const = default;
    };

    /// By parameter, for the arrays. The result lasts until the next call.
    const std::vector<Footprint>& find(const Job& job, int stage, const Region& positions,
                                       int64_t firstGroup);
    /// Those that the results since the last call of this depend on.
    std::vector<Constant> takeConstants() { return std::exchange(constants_, {}); }

private:
    struct Known {
        /// The parameters that the analysis looked at, and their bytes.
        std::map<int, std::string> constants;
        std::vector<Footprint> footprints;
    };

    std::unordered_map<std::string, std::vector<Known>> known_; ///< By all else that matters.
    size_t count_ = 0;
    std::vector<Constant> constants_;
};

} // namespace brook::runtime::slabs

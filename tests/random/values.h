// The elements of random kernels' parameters, in host memory.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace plain {

using Random = std::mt19937_64;

struct Field {
    std::string scalar;
    size_t size = 0;
    size_t offset = 0;

    /// Mostly a small number, and sometimes one at the edge of the type.
    void randomise(std::byte* element, Random& random, int percentOfEdges) const;
    /// In every bit, but for those of NaNs.
    bool isSame(const std::byte* one, const std::byte* other) const;
    std::string hexOf(const std::byte* element) const;
};

struct Layout {
    /// Of a struct with these members, such as "float3" and "int".
    explicit Layout(const std::vector<std::string>& members);

    std::string name; ///< Empty for a struct.
    std::vector<Field> fields;
    size_t size = 0;
};

} // namespace plain

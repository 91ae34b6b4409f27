// Which elements of its arrays a kernel may touch while it runs at a box of positions.
#pragma once

#include "analysis/ranges.h"

namespace brook::analysis {

/// From `first` up to `end` in each dimension, x first.
struct Region {
    std::array<int32_t, ir::maxRank> first{};
    std::array<int32_t, ir::maxRank> end{};

    bool isEmpty() const;
    bool meets(const Region& other) const;
    /// Grows until it holds the other, too.
    void include(const Region& other);
    int64_t count() const;
    bool operator==(const Region&) const = default;
};

/// A few regions, which may overlap.
class Footprint {
public:
    /// Joins it to those that it touches, or to the nearest if there are too many.
    void add(Region region);
    /// Takes in no element but the region's own.
    void addExactly(const Region& region);
    const std::vector<Region>& regions() const { return regions_; }
    /// The smallest region that holds them all.
    Region hull() const;
    bool operator==(const Footprint&) const = default;

private:
    std::vector<Region> regions_;
};

/// What one launch is given.
class KnownLaunch {
public:
    virtual ~KnownLaunch() = default;

    virtual Region positions() const = 0;
    /// The elements of a `<>` input that those positions read.
    virtual Region elementsOf(int input) const = 0;
    virtual std::array<int32_t, ir::maxRank> extentsOf(int parameter) const = 0;
    virtual Range groupNumbers() const = 0;
    virtual ir::Constant constant(int parameter, size_t field) = 0;
};

/// By parameter, for the gather and scatter arrays. The footprint of a subscript that depends on
/// data is its whole dimension.
std::vector<Footprint> footprintsOf(const ir::Kernel& kernel, KnownLaunch& launch);

} // namespace brook::analysis

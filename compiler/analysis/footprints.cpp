#include "analysis/footprints.h"

#include "analysis/float_ranges.h"
#include "analysis/range_arithmetic.h"

#include <algorithm>

namespace brook::analysis {
namespace {

using namespace ir;

/// Of one array: two for each plane of a lattice with 27 directions, or each term of a butterfly.
constexpr size_t mostRegions = 64;

Range rangeAlong(const Region& region, int dimension) {
    return {region.first[dimension], region.end[dimension] - 1};
}

class FootprintFinder {
public:
    FootprintFinder(const Kernel& kernel, KnownLaunch& launch)
        : kernel_(kernel), launch_(launch), footprints_(kernel.parameters.size()),
          ranges_(kernel.body,
                  [this](const Instruction& each, size_t result) { return given(each, result); }),
          floats_(kernel, ranges_, [this](const Instruction& each, size_t result) {
              return constantOf(each, result);
          }) {}

    std::vector<Footprint> run() {
        ranges_.scan([&](const Instruction& each) {
            if (unreached_.contains(&each)) return;
            if (each.op == Op::If) skipArmOf(each);
            if (each.op == Op::Gather || usesScatterArray(each.op)) addAccess(each);
        });
        return std::move(footprints_);
    }

private:
    std::optional<Constant> constantOf(const Instruction& each, size_t result) {
        if (each.op != Op::Read || kernel_.parameters[each.target].kind != ParameterKind::Constant)
            return std::nullopt;
        return launch_.constant(each.target, result);
    }

    std::optional<Range> given(const Instruction& each, size_t result) {
        if (const auto known = constantOf(each, result)) return Range::ofConstant(*known);
        switch (each.op) {
        case Op::Position: return rangeAlong(launch_.positions(), each.index);
        case Op::IndexOf: return rangeAlong(launch_.elementsOf(each.target), each.index);
        case Op::Extent: {
            const int32_t extent = launch_.extentsOf(each.target)[each.index];
            return Range{extent, extent};
        }
        case Op::GroupNumber: return launch_.groupNumbers();
        case Op::Member:
        case Op::InGroup: return Range{0, kernel_.groupSize - 1};
        case Op::MemberCount: return Range{1, kernel_.groupSize};
        default: break;
        }
        const std::vector<Range> pieces = floats_.integersOf(each.results[result]);
        if (pieces.empty()) return std::nullopt;
        Range hull = pieces[0];
        for (const Range& piece : pieces) hull = unionOf(hull, piece);
        return hull;
    }

    void skipArmOf(const Instruction& branch) {
        const auto touchesArray = [](Op op) { return op == Op::Gather || usesScatterArray(op); };
        if (!contains(branch.blocks[0], touchesArray) && !contains(branch.blocks[1], touchesArray))
            return;
        const Range truth = ranges_.of(branch.operands[0]);
        if (truth.low == truth.high)
            walk(branch.blocks[truth.low != 0 ? 1 : 0],
                 [&](const Instruction& each) { unreached_.insert(&each); });
    }

    std::vector<Range> piecesOf(Value subscript) {
        std::vector<Range> pieces = floats_.integersOf(subscript);
        return pieces.empty() ? ranges_.piecesOf(subscript) : pieces;
    }

    void addAccess(const Instruction& access) {
        const auto extents = launch_.extentsOf(access.target);
        std::vector<Region> regions{{{}, {1, 1, 1, 1}}};
        for (int dimension = 0; dimension < kernel_.parameters[access.target].rank; ++dimension) {
            const auto clamped = [&](Wide index) {
                return static_cast<int32_t>(std::clamp<Wide>(index, 0, extents[dimension] - 1));
            };
            if (extents[dimension] == 0) return;
            std::vector<Region> all;
            for (const Range& piece :
                 unionOf(piecesOf(access.operands[dimension]),
                         std::max<size_t>(mostRegions / std::max<size_t>(regions.size(), 1), 2))) {
                const bool isOutside = piece.high < 0 || piece.low >= extents[dimension];
                const bool writes = access.op == Op::Scatter || access.op == Op::AtomicScatter;
                if (isOutside && writes) continue;
                for (Region region : regions) {
                    region.first[dimension] = clamped(piece.low);
                    region.end[dimension] = clamped(piece.high) + 1;
                    all.push_back(region);
                }
            }
            regions = std::move(all);
        }
        for (const Region& region : regions) footprints_[access.target].add(region);
    }

    const Kernel& kernel_;
    KnownLaunch& launch_;
    std::vector<Footprint> footprints_;
    Ranges ranges_;
    FloatRanges floats_;
    std::set<const Instruction*> unreached_;
};

/// The most steps that lie between the two in one dimension, or zero if they touch.
int64_t distanceBetween(const Region& one, const Region& other) {
    int64_t distance = 0;
    for (int dimension = 0; dimension < maxRank; ++dimension)
        distance = std::max<int64_t>({distance, one.first[dimension] - other.end[dimension],
                                      other.first[dimension] - one.end[dimension]});
    return distance;
}

/// The elements that only the hull of the two has.
int64_t wasteOfJoining(const Region& one, const Region& other) {
    Region hull = one;
    hull.include(other);
    return hull.count() - one.count() - other.count();
}

} // namespace

bool Region::isEmpty() const { return count() == 0; }

bool Region::meets(const Region& other) const {
    for (int dimension = 0; dimension < maxRank; ++dimension)
        if (std::max(first[dimension], other.first[dimension]) >=
            std::min(end[dimension], other.end[dimension]))
            return false;
    return true;
}

void Region::include(const Region& other) {
    for (int dimension = 0; dimension < maxRank; ++dimension) {
        first[dimension] = std::min(first[dimension], other.first[dimension]);
        end[dimension] = std::max(end[dimension], other.end[dimension]);
    }
}

int64_t Region::count() const {
    int64_t count = 1;
    for (int dimension = 0; dimension < maxRank; ++dimension)
        count *= std::max(end[dimension] - first[dimension], 0);
    return count;
}

void Footprint::add(Region region) {
    if (region.isEmpty()) return;
    // A row and a column touch, but their hull is the whole array.
    auto joined = std::ranges::find_if(regions_, [&](const Region& each) {
        return distanceBetween(each, region) == 0 &&
               wasteOfJoining(each, region) <= (each.count() + region.count()) / 4;
    });
    if (joined == regions_.end() && regions_.size() == mostRegions)
        joined = std::ranges::min_element(
            regions_, {}, [&](const Region& each) { return wasteOfJoining(each, region); });
    if (joined == regions_.end()) return regions_.push_back(region);
    region.include(*joined);
    regions_.erase(joined);
    add(region);
}

void Footprint::addExactly(const Region& region) {
    if (!region.isEmpty() && std::ranges::count(regions_, region) == 0) regions_.push_back(region);
}

Region Footprint::hull() const {
    Region hull = regions_.empty() ? Region{} : regions_[0];
    for (const Region& each : regions_) hull.include(each);
    return hull;
}

std::vector<Footprint> footprintsOf(const Kernel& kernel, KnownLaunch& launch) {
    return FootprintFinder(kernel, launch).run();
}

} // namespace brook::analysis

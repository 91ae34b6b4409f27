#include "slabs/serve/commands.h"

#include "module/archives.h"

namespace brook::runtime::slabs {
namespace {

template <typename Record> std::string written(const Record& record) {
    module::Writer writer;
    writer(record);
    return std::move(writer.bytes);
}

template <typename Record> Record readFrom(std::string_view bytes) {
    Record record;
    module::Reader reader(bytes);
    reader(record);
    return record;
}

/// `within` has one step in each dimension above `dimension`, and the numbers count inside it.
void addRegions(std::vector<Region>& regions, Region within, int dimension, int64_t first,
                int64_t end) {
    if (first >= end) return;
    int64_t slice = 1;
    for (int lower = 0; lower < dimension; ++lower) slice *= within.end[lower];
    const auto slices = [&](int64_t from, int64_t to) {
        within.first[dimension] = static_cast<int32_t>(from);
        within.end[dimension] = static_cast<int32_t>(to);
        return within;
    };
    const auto addInside = [&](int64_t from, int64_t to) {
        const int64_t index = from / slice;
        addRegions(regions, slices(index, index + 1), dimension - 1, from - index * slice,
                   to - index * slice);
    };
    const int64_t firstWhole = std::min(codegen::divideRoundingUp(first, slice) * slice, end);
    const int64_t endOfWhole = std::max(end / slice * slice, firstWhole);
    addInside(first, firstWhole);
    if (firstWhole < endOfWhole) regions.push_back(slices(firstWhole / slice, endOfWhole / slice));
    addInside(endOfWhole, end);
}

} // namespace

codegen::LaunchHeader CallShape::blocks() const {
    return {.block = block,
            .results = results,
            .resultCount = codegen::productOf(results),
            .length = codegen::productOf(block)};
}

DeviceFacts DeviceFacts::of(Device& device) {
    return {device.name(),
            static_cast<int64_t>(device.memoryBytes()),
            static_cast<int64_t>(device.pageBytes()),
            device.fusionMethod(),
            device.poolThreads(),
            device.isGpu(),
            device.mostParameterBytes(),
            device.hasSlowPages()};
}

std::string toBytes(const std::vector<Command>& commands) { return written(commands); }
std::vector<Command> commandsIn(std::string_view bytes) {
    return readFrom<std::vector<Command>>(bytes);
}
std::string toBytes(const DeviceFacts& facts) { return written(facts); }
DeviceFacts factsIn(std::string_view bytes) { return readFrom<DeviceFacts>(bytes); }

std::vector<Region> regionsBetween(const Extents& extents, int64_t first, int64_t end) {
    std::vector<Region> regions;
    addRegions(regions, {{}, extents}, ir::maxRank - 1, first, end);
    return regions;
}

Box partOf(const Box& box, const Region& region) {
    Box part = box;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        part.first[dimension] += region.first[dimension];
        part.extents[dimension] = region.end[dimension] - region.first[dimension];
    }
    return part;
}

} // namespace brook::runtime::slabs

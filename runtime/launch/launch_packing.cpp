// A kernel with `vout` parameters runs twice. The first run has nowhere to push, so it only counts.
// A prefix sum turns the counts into each position's place, and the second run pushes there.
#include "api/library/library.h"
#include "fill.h"
#include "launch.h"

namespace brook::runtime {
namespace {

constexpr int valuesInRun = 32; // As in kernels.br.

int32_t asCount(int64_t count, std::string_view what) {
    if (count > INT32_MAX)
        Call::refuse(concat("a kernel that pushes can have at most ", INT32_MAX, ' ', what));
    return static_cast<int32_t>(count);
}

View flat(const View& whole) {
    return whole.reshaped(1, {asCount(whole.count(), "positions"), 1, 1, 1},
                          whole.storage->elementBytes);
}

/// Replaces each int with the sum of those before it.
void scan(const View& values) {
    const auto count = static_cast<int32_t>(values.count());
    const auto runs = static_cast<int32_t>(codegen::divideRoundingUp(count, valuesInRun));
    const View starts =
        View::allocate(*values.storage->device, 1, {runs, 1, 1, 1}, sizeof(int32_t));
    if (runs > 1) {
        brookSumRuns(streamOf(values), count, streamOf(starts));
        scan(starts);
    }
    brookScanRuns.domainSize(uint4(runs, 1, 1, 1));
    brookScanRuns(streamOf(starts), count, streamOf(values));
}

/// Beyond one dimension, it keeps the length of the rows, and the last one is padded.
View roomFor(const Call& call, const Space& space, const ir::Element& element, int32_t count) {
    const int32_t width = space.extents[0];
    const auto rows = static_cast<int32_t>(codegen::divideRoundingUp(count, std::max(width, 1)));
    View room = View::allocate(
        call.device(), std::min(space.rank, 2),
        space.rank == 1 ? Extents{count, 1, 1, 1} : Extents{width, rows, 1, 1}, element.size);
    room.storage->nameElements(TypeId::of(element));
    std::vector<ir::Constant> padding;
    for (const ir::Scalar type : element.valueTypes())
        padding.push_back(ir::Constant::highest(type));
    fill(flat(room).domain(Shape(count), Shape(room.count())), element, padding);
    return room;
}

} // namespace

void runPacking(Call& call, const Space& space) {
    std::vector<int> packed;
    std::vector<int> cursors;
    std::map<int, View> outputs;
    for (int index = 0; index < call.parameterCount(); ++index) {
        const ir::Parameter& parameter = call.parameter(index);
        if (parameter.role == ir::Role::Packed) {
            packed.push_back(index);
            call.substitute(index,
                            View::allocate(call.device(), 1, {0, 1, 1, 1}, parameter.element.size));
        } else if (parameter.role == ir::Role::Cursor) {
            cursors.push_back(index);
            call.substitute(index, View::allocate(call.device(), space.rank, space.extents,
                                                  parameter.element.size));
        } else if (parameter.isWritten()) {
            outputs[index] = *call.view(index);
            call.substitute(index, outputs[index].snapshot());
        }
    }
    launchOver(call, space);

    std::vector<View> rooms;
    for (size_t index = 0; index < packed.size(); ++index) {
        const View counts = flat(*call.view(cursors[index]));
        long total = 0;
        brookTotal(streamOf(counts), total);
        rooms.push_back(
            roomFor(call, space, call.parameter(packed[index]).element, asCount(total, "results")));
        call.substitute(packed[index], flat(rooms.back()));
        if (total > 0) scan(counts);
    }
    for (const auto& [index, view] : outputs) call.substitute(index, view);
    launchOver(call, space);
    for (size_t index = 0; index < packed.size(); ++index)
        const_cast<BasicStream&>(*call.argument(packed[index]).asStream()) = streamOf(rooms[index]);
}

} // namespace brook::runtime

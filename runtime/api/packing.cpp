// A kernel with `vout` parameters runs twice. The first run has nowhere to push, so it only counts.
// A prefix sum turns the counts into each position's place, and the second run pushes there.
#include "api/fill.h"
#include "api/library/library.h"
#include "api/prefix_sum.h"
#include "api/run.h"

namespace brook::runtime {
namespace {

int32_t asCount(int64_t count, std::string_view what) {
    if (count > INT32_MAX)
        Call::refuse(concat("a kernel that pushes can have at most ", INT32_MAX, ' ', what));
    return static_cast<int32_t>(count);
}

View flat(const View& whole) {
    return whole.alias(1, {asCount(whole.count(), "positions"), 1, 1, 1}, whole.type());
}

/// For each position, the sum of the counts before it.
View placesOf(const View& counts) {
    const stream zero = streamOf(View::scratch(counts.device(), 1, {1, 1, 1, 1}, counts.type()));
    const std::function<BasicStream(const BasicStream&)> sumsOf = [&](const BasicStream& totals) {
        return scannedByRuns(totals, JOIN_PLUS, false, zero, sumsOf);
    };
    return usableView(scannedByRuns(streamOf(flat(counts)), JOIN_PLUS, true, zero, sumsOf))
        .alias(counts.rank, counts.extents, counts.type());
}

/// Beyond one dimension, it keeps the length of the rows, and the last one is padded.
View roomFor(const Call& call, const Space& space, const ir::Element& element, int32_t count) {
    const int32_t width = space.extents[0];
    const auto rows = static_cast<int32_t>(codegen::divideRoundingUp(count, std::max(width, 1)));
    View room =
        View::withoutMemory(call.device(), std::min(space.rank, 2),
                            space.rank == 1 ? Extents{count, 1, 1, 1} : Extents{width, rows, 1, 1},
                            TypeId::of(element));
    room.leaveUndefined(); // Pushes and the padding fill all of it.
    std::vector<ir::Constant> padding;
    for (const ir::Scalar type : element.valueTypes())
        padding.push_back(ir::Constant::highest(type));
    fill(flat(room).domain(Shape(count), Shape(room.count())), element, padding);
    return room;
}

} // namespace

void runPacking(StreamCall& call, const Space& space) {
    std::vector<int> packed;
    std::vector<int> cursors;
    std::map<int, View> outputs;
    for (int index = 0; index < call.parameterCount(); ++index) {
        const ir::Parameter& parameter = call.parameter(index);
        if (parameter.role == ir::Role::Packed) {
            packed.push_back(index);
            call.substitute(
                index, View::scratch(call.device(), 1, {0, 1, 1, 1}, {parameter.element.size}));
        } else if (parameter.role == ir::Role::Cursor) {
            cursors.push_back(index);
            call.substitute(index, View::scratch(call.device(), space.rank, space.extents,
                                                 {sizeof(int), "int"}));
        } else if (parameter.isWritten()) {
            outputs[index] = *call.view(index);
            call.substitute(index, outputs[index].snapshot());
        }
    }
    runNow(call, space);

    std::vector<View> rooms;
    for (size_t index = 0; index < packed.size(); ++index) {
        const View& counts = *call.view(cursors[index]);
        long total = 0;
        Kernel{brookTotal}(streamOf(flat(counts)), detail::AnyResult(total));
        rooms.push_back(
            roomFor(call, space, call.parameter(packed[index]).element, asCount(total, "results")));
        call.substitute(packed[index], flat(rooms.back()));
        if (total > 0) call.substitute(cursors[index], placesOf(counts));
    }
    for (const auto& [index, view] : outputs) call.substitute(index, view);
    runNow(call, space);
    for (size_t index = 0; index < packed.size(); ++index)
        const_cast<BasicStream&>(*call.argument(packed[index]).asStream()) = streamOf(rooms[index]);
}

} // namespace brook::runtime

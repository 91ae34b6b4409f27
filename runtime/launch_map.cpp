#include "argument_block.h"
#include "launch.h"

namespace brook::runtime {
namespace {

/// The stream over whose positions the kernel runs.
const View& leadingOutput(const Call& call) {
    int leader = -1;
    for (int index = 0; index < call.parameterCount(); ++index) {
        if (call.parameter(index).kind != ir::ParameterKind::Output) continue;
        if (leader < 0) leader = index;
        if (call.view(index)->extents != call.view(leader)->extents)
            Call::refuse(concat("the outputs ", call.describe(leader), " and ",
                                call.describe(index), " must have one shape"));
    }
    for (int index = 0; leader < 0; ++index)
        if (call.parameter(index).kind == ir::ParameterKind::Scatter) leader = index;
    return *call.view(leader);
}

} // namespace

void runMap(Call& call) {
    const View& output = leadingOutput(call);
    if (output.count() == 0) return;
    call.prepareStreams();
    ArgumentBlock block(call, output.rank, {.end = output.extents});
    call.device().planner().planMap(call.kernel().traits, block.work(),
                                    [&](const mapping::Launch& launch) { block.launch(launch); });
    call.noteWritten();
}

} // namespace brook::runtime

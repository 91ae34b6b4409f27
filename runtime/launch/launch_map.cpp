#include "api/check/checked_call.h"
#include "api/write_filter.h"
#include "float_positions.h"
#include "graph/queue.h"
#include "launch.h"
#include "message_log.h"

namespace brook::runtime {

void launchMap(ArgumentBlock& block) {
    const codegen::Planner& planner = block.planner();
    bool hasBegun = false;
    try {
        planner.planMap(planner.choose(block.work()), block.work(),
                        [&](const codegen::Launch& launch) {
                            block.launch(launch);
                            hasBegun = true;
                        });
    } catch (const Failure& cause) {
        if (hasBegun) throw Interrupted(cause.what(), cause.code);
        throw;
    }
}

void launchOver(Call& call, const Space& space) {
    if (space.isEmpty()) return;
    if (!space.isWhole()) call.notePartial();
    if (check::appliesNow()) {
        check::runChecked(call, space.rank, {space.first, space.end}, space.extents);
    } else {
        call.prepareStreams();
        ArgumentBlock block(call, space);
        launchMap(block);
    }
    call.noteWritten();
}

void runMap(Call& call) {
    const Space space = Space::of(call);
    if (!space.isEmpty()) requireExactPositions(call, space.end);
    std::optional<MessageLog> log;
    if (!call.kernel().ir.messages.empty()) log.emplace(call, space);
    const int last = call.parameterCount() - 1;
    const ir::Role role = call.parameter(last).role;
    const View* kept =
        role == ir::Role::Kept
            ? &call.substitute(last, View::allocate(call.device(), space.rank, space.extents, 1))
            : nullptr;
    if (role == ir::Role::Cursor)
        runPacking(call, space);
    else if (WriteFilter::appliesNow())
        WriteFilter::ofThread().run(call, space, kept);
    else if (!call.device().queue().hold(call, space))
        launchOver(call, space);
    if (log) log->deliver();
}

} // namespace brook::runtime

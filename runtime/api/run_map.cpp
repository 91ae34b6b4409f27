#include "api/check/checked_call.h"
#include "api/message_log.h"
#include "api/run.h"
#include "api/write_filter.h"
#include "launch/float_positions.h"
#include "launch/launch.h"

namespace brook::runtime {

void runNow(StreamCall& call, const Space& space) {
    if (space.isEmpty()) return;
    if (!space.isWhole()) call.notePartial();
    call.requireElements();
    const Positions positions = Positions::ofMap(space);
    if (check::appliesTo(call)) return check::runChecked(call, positions);
    call.prepareInputs(/*mayMoveOutputs=*/true);
    call.prepareOutputs();
    launchCall(call, positions);
    call.commit();
}

void runMap(StreamCall& call, const Space& space) {
    if (!space.isEmpty()) requireExactPositions(call, space.end);
    std::optional<MessageLog> log;
    if (!call.kernel().ir.messages.empty()) log.emplace(call, space);
    const int last = call.parameterCount() - 1;
    const ir::Role role = call.parameter(last).role;
    const View* kept =
        role == ir::Role::Kept
            ? &call.substitute(last, View::scratch(call.device(), space.rank, space.extents, {1}))
            : nullptr;
    if (role == ir::Role::Cursor)
        runPacking(call, space);
    else if (call.options().filter)
        call.options().filter->run(call, space, kept);
    else if (!call.hold(space))
        runNow(call, space);
    call.returnBorrowedOutputs();
    if (log) log->deliver();
}

} // namespace brook::runtime

#include "api/check/checked_call.h"
#include "api/fill.h"
#include "api/run.h"
#include "launch/float_positions.h"
#include "launch/launch.h"
#include "launch/resizing.h"

namespace brook::runtime {
namespace {

void fillWithIdentity(const Call& call, int input, const View& target) {
    const ir::Kernel& kernel = call.kernel().ir;
    if (kernel.identity.empty())
        Call::refuse(
            concat(call.describe(input), " has no element, so this reduction has no result"));
    fill(target, kernel.parameters[kernel.resultParameter()].element, kernel.identity);
}

void runStages(StreamCall& call, int rank, const codegen::LaunchHeader& header, bool mayHold) {
    call.requireElements();
    const Positions positions = Positions::ofReduction(rank, header);
    if (check::appliesTo(call)) return check::runChecked(call, positions);
    if (mayHold && call.holdReduction(header)) return;
    call.prepareOutputs();
    if (!call.reduceInGraph(header)) {
        call.prepareInputs();
        launchCall(call, positions);
    }
    call.commit();
}

} // namespace

codegen::LaunchHeader blocksOf(const StreamCall& call) {
    const int input = call.largestInput();
    const int result = call.kernel().ir.resultParameter();
    const View& source = *call.view(input);
    const View* target = call.view(result);
    const auto shift = target ? shiftOfResult(*target, source.rank, source.extents) : 0;
    if (!shift)
        Call::refuse(concat("the extents of ", call.describe(result), " must divide those of ",
                            call.describe(input),
                            "; give the result that rank, with 1 in each dimension to be reduced"));
    codegen::LaunchHeader header{.results = target ? shifted(target->extents, *shift, 1)
                                                   : Extents{1, 1, 1, 1}};
    header.resultCount = codegen::productOf(header.results);
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        header.block[dimension] =
            source.extents[dimension] / std::max(header.results[dimension], 1);
    header.length = codegen::productOf(header.block);
    return header;
}

void* variableOf(const StreamCall& call, int result) {
    return const_cast<void*>(call.argument(result).data());
}

void runReduction(StreamCall& call, void* variable) {
    if (call.options().domain.isSet())
        Call::refuse(
            "a reduction takes no domainOffset or domainSize; give it a domain of its input");
    const int input = call.largestInput();
    const int result = call.kernel().ir.resultParameter();
    const codegen::LaunchHeader header = blocksOf(call);
    if (header.resultCount == 0) return;
    if (header.length > 0) {
        requireFittingInputs(call, call.view(input)->rank, call.view(input)->extents);
        requireExactPositions(call, call.view(input)->extents);
    }

    // The last stage writes its results one after another.
    const View* given = call.view(result);
    bool isDirect = given && given->isDense();
    for (int index = 0; isDirect && index < call.parameterCount(); ++index)
        isDirect = index == result || !call.view(index) || !call.view(index)->overlaps(*given);
    const TypeId type{call.parameter(result).element.size};
    const Buffer mailbox = given || header.length == 0 || watchOptions().watches()
                               ? Buffer()
                               : call.device().takeMailbox(type.size);
    if (mailbox.memory())
        call.substitute(result, View::withoutMemory(call.device(), 1, header.results, type))
            .cell->borrow(mailbox.memory());
    else if (!isDirect)
        call.substitute(result, View::scratch(call.device(), given ? given->rank : 1,
                                              given ? given->extents : header.results, type));
    const View& target = *call.view(result);

    if (header.length == 0)
        fillWithIdentity(call, input, target);
    else
        runStages(call, call.view(input)->rank, header, isDirect);
    if (given) {
        if (!isDirect) given->copyFrom(target);
        return call.returnBorrowedOutputs();
    }
    if (!mailbox.memory()) return target.copyToHost(variable);
    call.device().finish();
    std::memcpy(variable, mailbox.memory(), type.size);
}

} // namespace brook::runtime

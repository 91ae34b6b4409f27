#include "api/check/checked_call.h"

#include "api/check/find_faults.h"
#include "api/check/findings.h"
#include "device/back_ends.h"
#include "ir/builtins.h"
#include "launch/launch.h"
#include "launch/numbers.h"
#include "launch/resizing.h"

#include <algorithm>
#include <set>

namespace brook::runtime::check {
namespace {

using Bytes = std::vector<std::byte>;

/// How far the language lets devices differ on a kernel.
enum class Agreement : uint8_t { Exact, Approximate, None };

Agreement agreementOn(const ir::Kernel& kernel) {
    Agreement agreement = kernel.fastMath ? Agreement::Approximate : Agreement::Exact;
    std::set<ir::Value> oldValues;
    for (const ir::Function* function : {&kernel.combine, &kernel.body}) {
        ir::walk(function->body, [&](const ir::Instruction& step) {
            const bool updates =
                step.op == ir::Op::AtomicSet ||
                (step.op == ir::Op::AtomicScatter && !kernel.parameters[step.target].isHidden());
            if (updates) oldValues.insert(step.results[0]);
            if ((updates && replaces(step.join)) ||
                std::ranges::any_of(step.operands,
                                    [&](ir::Value value) { return oldValues.contains(value); }))
                agreement = Agreement::None;
            if (updates ? isFloat(function->typeOf(step.results[0]))
                        : step.op == ir::Op::Call && !ir::builtinAt(step.target).isExact)
                agreement = std::max(agreement, Agreement::Approximate);
        });
    }
    return agreement;
}

void tellOfBlankInputs(const Call& call) {
    const ir::Kernel& kernel = call.kernel().ir;
    ir::walk(kernel.body.body, [&](const ir::Instruction& read) {
        if (read.op != ir::Op::Read && read.op != ir::Op::Gather) return;
        const View* view = call.view(read.target);
        if (view && !call.parameter(read.target).isWritten() && !view->storage->hasBeenWritten &&
            isNews(Finding::NeverWritten, kernel, read.location))
            tell(kernel, read.location,
                 concat(" reads ", call.describe(read.target), ", which was never written"));
    });
}

void tellOfShrinkingInputs(const Call& call, int rank, const Extents& positions) {
    const ir::Kernel& kernel = call.kernel().ir;
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).kind == ir::ParameterKind::Input &&
            !readsEveryElement(*call.view(index), rank, positions) &&
            isNews(Finding::Shrinks, kernel, {}))
            tell(kernel, {},
                 concat(
                     " shrinks ", call.describe(index), " to ", describe(shapeOf(rank, positions)),
                     ", which skips elements; pass a domain to read a part, or reduce it first"));
}

/// Gives `twin` the call's constants, and streams of its own with these contents.
void bindCopies(Call& twin, const Call& call, const std::vector<Bytes>& contents) {
    for (int index = 0; index < call.parameterCount(); ++index) {
        twin.bindConstant(index, call.constant(index));
        if (const View* view = call.view(index))
            twin.substitute(index, View::allocate(twin.device(), view->rank, view->extents,
                                                  view->storage->elementBytes))
                .copyFromHost(contents[index].data());
    }
}

void compareOutput(const Call& call, int index, const Bytes& expected, Agreement agreement) {
    const View& view = *call.view(index);
    const Bytes found = view.contents();
    if (found == expected) return;
    const ir::Parameter& parameter = call.parameter(index);
    const size_t fieldCount = parameter.element.fields.size();
    const std::vector<ir::Constant> ours = decode(parameter.element, found);
    const std::vector<ir::Constant> theirs = decode(parameter.element, expected);
    double scale = 0;
    if (agreement == Agreement::Approximate)
        for (const ir::Constant value : theirs) scale = std::max(scale, magnitudeOf(value));
    const auto differing =
        std::ranges::mismatch(ours, theirs, [&](ir::Constant one, ir::Constant other) {
            return areClose(one, other, scale);
        }).in1;
    const ir::Kernel& kernel = call.kernel().ir;
    if (differing == ours.end() || !isNews(Finding::Differs, kernel, {})) return;
    const size_t element = (differing - ours.begin()) / fieldCount;
    const auto valueIn = [&](std::span<const ir::Constant> all) {
        return describeValues(all.subspan(element * fieldCount, fieldCount));
    };
    tell(kernel, {},
         concat(": ", describeElement(parameter.name, view.rank, positionIn(view.extents, element)),
                " is ", valueIn(ours), " on ", call.device().name(), ", but ", valueIn(theirs),
                " on reference",
                agreement == Agreement::Approximate ? " (some of its arithmetic is approximate)"
                                                    : ""));
}

} // namespace

void runChecked(Call& call, int rank, const codegen::LaunchHeader& header, const Extents& extents) {
    const auto launch = [&](Call& each) {
        ArgumentBlock block(each, rank, header, extents);
        each.kernel().traits.isReduction ? launchReduction(block) : launchMap(block);
    };
    tellOfBlankInputs(call);
    call.prepareStreams();
    tellOfShrinkingInputs(call, rank,
                          call.kernel().traits.isReduction ? call.view(call.largestInput())->extents
                                                           : extents);
    std::vector<Bytes> before(call.parameterCount());
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.view(index)) before[index] = call.view(index)->contents();

    Device& reference = chooseDevice("reference", "");
    Call twin(call.kernel(), reference);
    bindCopies(twin, call, before);
    ArgumentBlock unmerged(twin, rank, header, extents, false);
    findFaults(unmerged, rank);

    launch(call);
    const Agreement agreement = agreementOn(call.kernel().ir);
    if (&call.device() == &reference || agreement == Agreement::None) return;
    bindCopies(twin, call, before);
    launch(twin);
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).isWritten() && !call.parameter(index).isHidden())
            compareOutput(call, index, twin.view(index)->contents(), agreement);
}

} // namespace brook::runtime::check

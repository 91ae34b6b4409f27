#include "api/check/checked_call.h"

#include "api/check/find_faults.h"
#include "api/check/findings.h"
#include "device/back_ends.h"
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
            if (updates && isFloat(function->typeOf(step.results[0])))
                agreement = std::max(agreement, Agreement::Approximate);
        });
    }
    return agreement;
}

void tellOfBlankInputs(const StreamCall& call) {
    const ir::Kernel& kernel = call.kernel().ir;
    ir::walk(kernel.body.body, [&](const ir::Instruction& read) {
        if (read.op != ir::Op::Read && read.op != ir::Op::Gather) return;
        const View* view = call.view(read.target);
        if (view && !call.parameter(read.target).isWritten() && !view->cell->hasBeenWritten &&
            isNews(Finding::NeverWritten, kernel, read.location))
            tell(kernel, read.location,
                 concat(" reads ", call.describe(read.target), ", which was never written"));
    });
}

void tellOfShrinkingInputs(const Call& call, int rank, const Extents& positions) {
    const ir::Kernel& kernel = call.kernel().ir;
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).kind == ir::ParameterKind::Input &&
            !readsEveryElement(*call.box(index), rank, positions) &&
            isNews(Finding::Shrinks, kernel, {}))
            tell(kernel, {},
                 concat(
                     " shrinks ", call.describe(index), " to ", describe(shapeOf(rank, positions)),
                     ", which skips elements; pass a domain to read a part, or reduce it first"));
}

/// The same call on `reference`, over copies of the streams in the host's memory.
class Twin : public Call {
public:
    explicit Twin(const StreamCall& call)
        : Call(call.kernel(), chooseDevice("reference", "")), boxes_(call.parameterCount()),
          contents_(call.parameterCount()) {
        for (int index = 0; index < parameterCount(); ++index) {
            bindConstant(index, call.constant(index));
            const View* view = call.view(index);
            if (!view) continue;
            boxes_[index] = Box::dense(view->rank, view->extents);
            contents_[index] = view->contents();
            bind(index, boxes_[index], contents_[index].data());
        }
    }

    const Bytes& contents(int index) const { return contents_[index]; }

private:
    std::vector<Box> boxes_;
    std::vector<Bytes> contents_;
};

void compareOutput(const StreamCall& call, int index, const Bytes& expected, Agreement agreement) {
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

void runChecked(StreamCall& call, const Positions& positions) {
    tellOfBlankInputs(call);
    tellOfShrinkingInputs(call, positions.rank, positions.extents);
    call.prepareInputs();
    Twin probed(call);
    ArgumentBlock unmerged(probed, positions, false);
    findFaults(unmerged, positions.rank);

    const Agreement agreement = agreementOn(call.kernel().ir);
    std::optional<Twin> expected;
    if (&call.device() != &probed.device() && agreement != Agreement::None)
        launchCall(expected.emplace(call), positions);
    call.prepareOutputs();
    launchCall(call, positions);
    call.commit();
    for (int index = 0; expected && index < call.parameterCount(); ++index)
        if (call.parameter(index).isWritten() && !call.parameter(index).isHidden())
            compareOutput(call, index, expected->contents(index), agreement);
}

} // namespace brook::runtime::check

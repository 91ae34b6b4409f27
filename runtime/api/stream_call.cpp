#include "api/stream_call.h"

#include "api/other_components.h"
#include "api/shared_scope.h"
#include "api/stream_handle.h"
#include "graph/explain.h"
#include "launch/numbers.h"
#include "slabs/current_device.h"

namespace brook::runtime {

using ir::ParameterKind;

namespace {

bool isMadeByRuntime(const ir::Parameter& parameter) {
    return parameter.isHidden() || parameter.role == ir::Role::Packed ||
           parameter.role == ir::Role::Deferred ||
           (parameter.role == ir::Role::State && parameter.isWritten());
}

} // namespace

StreamCall::StreamCall(LoadedKernel& kernel, const detail::Argument* arguments,
                       const CallOptions& options)
    : Call(kernel), arguments_(arguments), options_(options), cells_(parameterCount(), arena()) {
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && arguments[index].asStream())
            bindStream(index, *arguments[index].asStream());
    if (!device_) device_ = &currentDevice();
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && !view(index))
            parameter(index).kind == ParameterKind::Gather ? bindTable(index) : bindValue(index);
    for (int index = 0; index < parameterCount(); ++index)
        if (parameter(index).role == ir::Role::Shape) bindShape(index);
    requireSeparateOutputs();
    if (device_->isCompound()) borrowPlainStreams();
    if (hasOtherComponents_) convertOtherComponents(*this);
}

bool StreamCall::isReplaced(int index) const {
    const ParameterKind kind = parameter(index).kind;
    return kind == ParameterKind::Result ||
           (kind == ParameterKind::Output && !isPartial_ && !kernel().readsOldValues(index));
}

void StreamCall::bindView(int index, const View& view) {
    bind(index, view, nullptr);
    cells_[index] = view.cell.get();
}

void StreamCall::bindStream(int index, const BasicStream& given) {
    const ir::Parameter& wanted = parameter(index);
    const View* view = detail::StreamHandle::viewOf(given);
    if (!view)
        throw Failure(concat("the stream for '", wanted.name, "' has not been given a shape"),
                      BR_ERROR_INVALID_PARAMATER, false, {noShapeFailure});
    view->requireDevice();
    bindView(index, *view);
    if (!isReplaced(index)) view->cell->error.requireSound();
    if (const TypeId type = TypeId::of(wanted.element); !view->type().matches(type)) {
        if (!options_.isFromProgram || !takesOtherComponents(wanted, view->type()))
            refuse(concat('\'', wanted.name, "' needs a stream of ", type.describe(), ", not of ",
                          view->type().describe()));
        hasOtherComponents_ = true;
    }
    if (device_ && device_ != &view->device() &&
        device_->isCompound() == view->device().isCompound())
        refuse(concat('\'', wanted.name, "' is on ", view->device().name(),
                      ", but an earlier stream is on ", device_->name()));
    if (!device_ || view->device().isCompound()) device_ = &view->device();
}

// Memory that other code has lent, and a stream that fits a device beside one that does not, lie on
// a plain device.
void StreamCall::borrowPlainStreams() {
    for (int index = 0; index < parameterCount(); ++index) {
        const View* given = view(index);
        if (!given || &given->device() == device_) continue;
        if (parameter(index).isWritten()) given->cell->requireWritable();
        if (options_.queue) given->device().takeOver(*options_.queue);
        View copy = View::withoutMemory(*device_, given->rank, given->extents, given->type());
        copy.executed = given->executed;
        copy.copyFrom(*given);
        substitute(index, copy);
        if (parameter(index).isWritten()) borrowed_.emplace_front(given, view(index));
    }
}

void StreamCall::returnBorrowedOutputs() {
    for (; !borrowed_.empty(); borrowed_.pop_front())
        borrowed_.front().first->copyFrom(*borrowed_.front().second);
}

void StreamCall::bindValue(int index) {
    const ir::Parameter& wanted = parameter(index);
    const detail::Argument& given = arguments_[index];
    // C++ has converted most values to their parameter's type, and those come with only a size.
    const bool isUntyped = !given.type().name && !given.type().spelling;
    if (isUntyped && given.size() == wanted.element.size) return bindConstant(index, given.data());
    const TypeId type = TypeId::of(given.type());
    if (type.matches(TypeId::of(wanted.element))) return bindConstant(index, given.data());

    const auto number = decodeScalar(given.type(), given.data());
    if (!number || wanted.element.isStruct || wanted.isWritten())
        refuse(concat('\'', wanted.name, "' needs ", TypeId::of(wanted.element).describe(),
                      ", not ", type.describe()));
    auto* converted = static_cast<std::byte*>(arena()->allocate(wanted.element.size));
    encode(wanted.element, std::vector(wanted.element.fields.size(), *number), converted);
    bindConstant(index, converted);
}

void StreamCall::bindTable(int index) {
    const ir::Parameter& wanted = parameter(index);
    const detail::Argument& given = arguments_[index];
    if (!given.data()) refuse(concat("the pointer for '", wanted.name, "' is null"));
    Extents extents{1, 1, 1, 1};
    std::ranges::copy(wanted.extents, extents.begin());
    const TypeId type = TypeId::of(wanted.element);
    const std::string why = whyUnsuitable(given.type(), type, codegen::productOf(extents));
    if (!why.empty()) refuse(concat("for '", wanted.name, "', ", why));
    substitute(index, View::withoutMemory(*device_, wanted.rank, extents, type))
        .copyFromHost(given.data());
}

void StreamCall::bindShape(int index) {
    int stream = 0;
    while (parameter(index).name != nameOfShape(parameter(stream))) ++stream;
    bindConstant(index, std::pmr::polymorphic_allocator<>(arena()).new_object<Extents>(
                            view(stream)->extents));
}

void StreamCall::requireSeparateOutputs() const {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!parameter(index).isWritten() || !view(index)) continue;
        for (int earlier = 0; earlier < index; ++earlier)
            if (parameter(earlier).isWritten() && view(earlier) &&
                view(index)->overlaps(*view(earlier)))
                refuse(concat("the outputs ", describe(earlier), " and ", describe(index),
                              " overlap"));
    }
}

const View& StreamCall::substitute(int index, const View& other) {
    bindView(index, temporaries_.emplace_front(other));
    return *view(index);
}

graph::Graph& StreamCall::graph() const {
    int index = 0;
    while (!view(index)) ++index;
    return *view(index)->cell->graph;
}

bool StreamCall::mayWait() const {
    if (options_.queue) return false;
    SharedScope* scope = SharedScope::ofThread();
    std::vector<std::shared_ptr<StreamCell>> shared;
    for (int index = 0; index < parameterCount(); ++index) {
        const Sharing* sharing = view(index) ? view(index)->cell->sharing.get() : nullptr;
        if (!sharing) continue;
        if (!scope) {
            graph::explainNotHeld(kernel(), "other code can reach one of its streams, and no "
                                            "FusionScope is open");
            return false;
        }
        if (parameter(index).isWritten() && sharing->isReadOnly) return false;
        shared.push_back(view(index)->cell);
    }
    return shared.empty() || (graph().fuses() && scope->admit(shared));
}

bool StreamCall::hold(const Space& space) {
    if (!mayWait() || !graph().hold(*this, cells_, space)) return false;
    for (int index = 0; index < parameterCount(); ++index)
        if (parameter(index).isWritten()) view(index)->cell->hasBeenWritten = true;
    return true;
}

bool StreamCall::holdReduction(const codegen::LaunchHeader& blocks) {
    if (!mayWait() || !graph().holdReduction(*this, cells_, blocks)) return false;
    view(kernel().ir.resultParameter())->cell->hasBeenWritten = true;
    return true;
}

bool StreamCall::reduceInGraph(const codegen::LaunchHeader& blocks) {
    for (int index = 0; index < parameterCount(); ++index)
        if (view(index)) view(index)->cell->noteUse();
    return graph().reduce(*this, cells_, blocks);
}

bool StreamCall::conflicts(int input, int output) const {
    if (!view(input) || parameter(input).isWritten() || !view(output) ||
        !parameter(output).isWritten() || !view(output)->overlaps(*view(input)))
        return false;
    // Then each position reads the one element that it goes on to write.
    const bool isInStep = parameter(input).isElementwise() && parameter(output).isElementwise() &&
                          *view(input) == *view(output);
    return !isInStep;
}

bool StreamCall::canMove(int output, int input) const {
    return parameter(output).kind == ParameterKind::Output && !isPartial_ &&
           view(output)->isWhole() && !view(output)->cell->isPinned &&
           view(output)->bytes() <= 2 * view(input)->bytes() &&
           (!kernel().readsOldValues(output) || kernel().layout.oldBufferOf(output) >= 0);
}

void StreamCall::prepareInputs(bool mayMoveOutputs) {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!view(index) || parameter(index).isWritten()) continue;
        for (int output = 0; output < parameterCount(); ++output) {
            if (!conflicts(index, output)) continue;
            if (!mayMoveOutputs || !canMove(output, index)) {
                substitute(index,
                           view(index)->snapshot([&] { return labelOfSnapshot(index, output); }));
                break;
            }
            movedOutputs_.push_front(output);
        }
        bind(index, *view(index), view(index)->memoryToRead());
    }
}

observe::Label StreamCall::labelOfSnapshot(int input, int output) const {
    observe::Label label = observe::labelOf(kernel().ir);
    label.kind = observe::Kind::Transfer;
    label.name = concat("hidden copy for ", label.name);
    label.schedule = concat('\'', parameter(input).name, "' overlaps the output '",
                            parameter(output).name, '\'');
    return label;
}

void StreamCall::prepareOutputs() {
    for (int index = 0; index < parameterCount(); ++index) {
        const View* output = view(index);
        if (!output || !parameter(index).isWritten()) continue;
        const bool moves = std::ranges::count(movedOutputs_, index) > 0;
        Memory old = moves ? output->memoryToRead() : nullptr;
        bind(index, *output,
             moves || isReplaced(index) ? replacements_.emplace_front(*output, moves).memory()
                                        : output->memoryToChange());
        bindOld(index, old);
    }
}

void StreamCall::commit() {
    for (Replacement& replacement : replacements_) replacement.commit();
    replacements_.clear();
}

} // namespace brook::runtime

#include "api/kernel.h"

#include "api/failed_call.h"
#include "api/instances.h"
#include "api/run.h"
#include "api/stream_handle.h"

namespace brook::runtime {
namespace {

using detail::StreamHandle;

void run(LoadedKernel& kernel, Kernel::Arguments arguments, const CallOptions& options) {
    StreamCall call(kernel, arguments, options);
    if (options.queue && *options.queue && call.device().memoryKind() == detail::HostMemory)
        Call::refuse(concat("its streams are on ", call.device().name(), ", which takes no queue"));
    if (options.queue) call.device().takeOver(*options.queue);
    if (kernel.hasParts())
        runInParts(call);
    else if (kernel.traits.isReduction)
        runReduction(call, variableOf(call, kernel.ir.resultParameter()));
    else
        runMap(call, positionsOf(call));
    if (options.queue) call.device().handOver(*options.queue);
}

} // namespace

Kernel::Kernel(const detail::GenericImage& generic, std::span<const detail::ElementType> types)
    : image_(generic.instances[0]), generic_(&generic), types_(types.begin(), types.end()) {}

Kernel
Kernel::calledBy(const std::function<void(const BasicStream&, const BasicStream&)>& function) {
    std::optional<Kernel> answer;
    const BasicStream question = StreamHandle::streamOf({{}, std::make_shared<StreamCell>()});
    StreamHandle::of(question)->calledKernel = &answer;
    function(question, question);
    if (!answer || std::ranges::count_if(LoadedKernel::of(answer->image()).ir.parameters,
                                         &ir::Parameter::isPassed) != 2)
        Call::refuse("it needs a kernel with one input, one output and no constants");
    return *answer;
}

detail::KernelImage& Kernel::imageFor(Arguments arguments) const {
    return generic_ ? chooseInstance(*generic_, types_, arguments) : *image_;
}

LoadedKernel& Kernel::load(Arguments arguments) const {
    return LoadedKernel::of(imageFor(arguments));
}

const ir::Kernel& Kernel::definitionFor(Arguments arguments) const { return load(arguments).ir; }

void Kernel::call(Arguments arguments, const CallOptions& options) const {
    run(load(arguments), arguments, options);
}

void Kernel::attemptCall(Arguments arguments, const CallOptions& options) const {
    const BasicStream* first = arguments[0].asStream();
    if (const StreamHandle* handle = first ? StreamHandle::of(*first) : nullptr;
        handle && handle->calledKernel) {
        *handle->calledKernel = *this;
        return;
    }
    // Every instance has the outputs that the first has.
    const auto mark = [&](Failure& failure) { spoilOutputs(*image_, arguments, failure); };
    LoadedKernel* kernel = generic_ ? nullptr : LoadedKernel::ifLoaded(*image_);
    if (!kernel)
        attempt(
            generic_ ? concat("kernel '", generic_->name, '\'') : "loading a kernel",
            BR_ERROR_KERNEL, [&] { kernel = &load(arguments); }, mark);
    if (kernel)
        attempt(kernel->label, BR_ERROR_KERNEL, [&] { run(*kernel, arguments, options); }, mark);
}

} // namespace brook::runtime

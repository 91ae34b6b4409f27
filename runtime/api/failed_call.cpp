#include "api/failed_call.h"

#include "api/stream_handle.h"
#include "kernel/loaded_kernel.h"

#include <algorithm>

namespace brook::runtime {
namespace {

void spoilWritten(std::span<const ir::Parameter> parameters, const detail::Argument* arguments,
                  Failure& failure) {
    const auto forEachStream = [&](const auto& visit) {
        for (size_t index = 0; index < parameters.size() && !parameters[index].isHidden(); ++index)
            if (const BasicStream* given = arguments[index].asStream())
                visit(parameters[index], *given);
    };
    forEachStream([&](const ir::Parameter& parameter, const BasicStream& given) {
        if (const View* view = detail::StreamHandle::viewOf(given); view && !parameter.isWritten())
            view->cell->error.passOnTo(failure);
    });
    forEachStream([&](const ir::Parameter& parameter, const BasicStream& given) {
        if (parameter.role == ir::Role::Packed && !detail::StreamHandle::of(given))
            const_cast<BasicStream&>(given) = failedStream(failure);
        else if (parameter.isWritten())
            spoil(given, failure);
    });
}

} // namespace

void spoilOutputs(detail::KernelImage& kernel, const detail::Argument* arguments,
                  Failure& failure) {
    spoilWritten(LoadedKernel::parametersOf(kernel), arguments, failure);
}

} // namespace brook::runtime

#include "failed_call.h"

#include "ir/text.h"
#include "loaded_kernel.h"
#include "stream_handle.h"

#include <algorithm>
#include <sstream>

namespace brook::runtime {
namespace {

/// The kinds and roles of the parameters, from IR that may be another brcc's and so may not parse.
/// Each has a line such as `output @1 "b" "float" size 4 kept 0:f32`.
std::vector<ir::Parameter> skimParameters(const char* text) {
    std::vector<ir::Parameter> parameters;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        const auto* kind = std::ranges::find_if(ir::parameterKindNames, [&](std::string_view name) {
            return line.starts_with(concat(name, " @", parameters.size(), ' '));
        });
        if (kind == ir::parameterKindNames.end()) continue;
        ir::Parameter& parameter = parameters.emplace_back();
        parameter.kind = static_cast<ir::ParameterKind>(kind - ir::parameterKindNames.begin());
        for (size_t role = 0; role < ir::roleNames.size(); ++role)
            if (line.find(ir::roleNames[role], line.rfind('"')) != std::string::npos)
                parameter.role = static_cast<ir::Role>(role);
    }
    return parameters;
}

void spoilWritten(std::span<const ir::Parameter> parameters, const detail::Argument* arguments,
                  Failure& failure) {
    const auto forEachStream = [&](const auto& visit) {
        for (size_t index = 0; index < parameters.size() && !parameters[index].isHidden(); ++index)
            if (const BasicStream* given = arguments[index].asStream())
                visit(parameters[index], *given);
    };
    forEachStream([&](const ir::Parameter& parameter, const BasicStream& given) {
        if (const View* view = detail::StreamHandle::viewOf(given); view && !parameter.isWritten())
            view->storage->damage.passOnTo(failure);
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
    if (const LoadedKernel* loaded = LoadedKernel::ifLoaded(kernel))
        spoilWritten(loaded->ir.parameters, arguments, failure);
    else
        spoilWritten(skimParameters(kernel.ir), arguments, failure);
}

} // namespace brook::runtime

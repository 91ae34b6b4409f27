#include "api/other_components.h"

#include "api/library/library.h"
#include "launch/numbers.h"

namespace brook::runtime {
namespace {

/// "z and w"
std::string describeComponents(int first, int end) {
    std::string text;
    for (int component = first; component < end; ++component)
        append(text,
               component == first     ? ""
               : component + 1 == end ? " and "
                                      : ", ",
               "xyzw"[component]);
    return text;
}

void warnOfDroppedComponents(const StreamCall& call, int index, int given) {
    const ir::Parameter& parameter = call.parameter(index);
    warnOnce(concat(call.kernel().label, ": '", parameter.name, "' is declared ",
                    parameter.element.name, ", so its stream of ",
                    call.view(index)->type().describe(), " loses ",
                    describeComponents(static_cast<int>(parameter.element.fields.size()), given),
                    "; declare it with the stream's type to say which components are meant"));
}

/// The components that `from` lacks get values that mean nothing.
View withElementBytes(const View& from, size_t bytes) {
    const View whole = from.isWhole() ? from : from.snapshot();
    View to = View::scratch(from.device(), from.rank, from.extents, {bytes});
    to.leaveUndefined();
    const size_t unit = (bytes | from.cell->elementBytes) % sizeof(uint) == 0 ? sizeof(uint) : 1;
    const auto inRows = [&](const View& view) {
        const auto length = static_cast<int32_t>(view.cell->elementBytes / unit);
        return streamOf(view.alias(2, {length, static_cast<int32_t>(view.count()), 1, 1}, {unit}));
    };
    const Kernel copyRows = unit == 1 ? Kernel(brookCopyBytesOfRows) : Kernel(brookCopyWordsOfRows);
    copyRows(inRows(whole), inRows(to));
    return to;
}

} // namespace

bool takesOtherComponents(const ir::Parameter& parameter, const TypeId& given) {
    if (parameter.isWritten() || parameter.element.isStruct) return false;
    const auto numeric = numericTypeNamed(given.name);
    return numeric && numeric->scalar == parameter.element.fields[0].type;
}

void convertOtherComponents(StreamCall& call) {
    for (int index = 0; index < call.parameterCount(); ++index) {
        const ir::Element& element = call.parameter(index).element;
        const View* view = call.view(index);
        if (!view || view->cell->elementBytes == element.size) continue;
        const int given = numericTypeNamed(view->type().name)->components;
        if (const int last = call.kernel().lastFieldUsed(index); last >= given)
            Call::refuse(concat("it reads component ", "xyzw"[last], " of '",
                                call.parameter(index).name, "', which a stream of ",
                                view->type().describe(), " lacks; pass a stream of ",
                                element.name));
        if (view->count() > INT32_MAX)
            Call::refuse(concat(call.describe(index),
                                " is too large to get other components; pass a stream of ",
                                element.name));
        if (given > std::ssize(element.fields)) warnOfDroppedComponents(call, index, given);
        call.substitute(index, withElementBytes(*view, element.size));
    }
}

} // namespace brook::runtime

#include "other_lanes.h"

#include "api/library/library.h"
#include "launch/numbers.h"

namespace brook::runtime {
namespace {

/// "z and w"
std::string describeLanes(int first, int end) {
    std::string text;
    for (int lane = first; lane < end; ++lane)
        append(text, lane == first ? "" : lane + 1 == end ? " and " : ", ", "xyzw"[lane]);
    return text;
}

void warnOfDroppedLanes(const Call& call, int index, int given) {
    const ir::Parameter& parameter = call.parameter(index);
    warnOnce(concat(call.kernel().label, ": '", parameter.name, "' is declared ",
                    parameter.element.name, ", so its stream of ",
                    call.view(index)->storage->describeElement(), " loses ",
                    describeLanes(static_cast<int>(parameter.element.fields.size()), given),
                    "; declare it with the stream's type to say which lanes are meant"));
}

/// The lanes that `from` lacks get values that mean nothing.
View withElementBytes(const View& from, size_t bytes) {
    const View whole = from.isWhole() ? from : from.snapshot();
    View to = View::allocate(*from.storage->device, from.rank, from.extents, bytes);
    to.noteReplaced();
    const size_t unit = (bytes | from.storage->elementBytes) % sizeof(uint) == 0 ? sizeof(uint) : 1;
    const auto inRows = [&](const View& view) {
        const auto length = static_cast<int32_t>(view.storage->elementBytes / unit);
        return streamOf(view.reshaped(2, {length, static_cast<int32_t>(view.count()), 1, 1}, unit));
    };
    if (unit == 1)
        brookCopyBytesOfRows(inRows(whole), inRows(to));
    else
        brookCopyWordsOfRows(inRows(whole), inRows(to));
    return to;
}

} // namespace

bool takesOtherLanes(const ir::Parameter& parameter, const Storage& given) {
    // The standard library relies on exact types in the calls that it makes.
    if (parameter.isWritten() || parameter.element.isStruct || operationDepth > 1) return false;
    const auto lanes = lanesOf(given.elementName);
    return lanes && lanes->scalar == parameter.element.fields[0].type;
}

void convertOtherLanes(Call& call) {
    for (int index = 0; index < call.parameterCount(); ++index) {
        const ir::Element& element = call.parameter(index).element;
        const View* view = call.view(index);
        if (!view || view->storage->elementBytes == element.size) continue;
        const int given = lanesOf(view->storage->elementName)->count;
        if (const int last = call.kernel().lastFieldUsed(index); last >= given)
            Call::refuse(concat("it reads lane ", "xyzw"[last], " of '", call.parameter(index).name,
                                "', which a stream of ", view->storage->describeElement(),
                                " lacks; pass a stream of ", element.name));
        if (view->count() > INT32_MAX)
            Call::refuse(concat(call.describe(index),
                                " is too large to get other lanes; pass a stream of ",
                                element.name));
        if (given > std::ssize(element.fields)) warnOfDroppedLanes(call, index, given);
        call.substitute(index, withElementBytes(*view, element.size));
    }
}

} // namespace brook::runtime

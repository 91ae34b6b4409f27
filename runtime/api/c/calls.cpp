// The C API's calls. C has no types to check them, so this does what a C++ compiler would.
#include "api/c/handles.h"
#include "api/c/status.h"
#include "api/c/types.h"
#include "api/stream_handle.h"

namespace brook::runtime::c {
namespace {

using Arguments = std::span<const brook_argument>;

brook_stream* streamIn(const brook_argument& given) {
    return given.kind == BROOK_STREAM_ARGUMENT ? given.stream : nullptr;
}

bool isWritten(const brook_parameter& parameter) {
    return parameter.kind == BROOK_OUTPUT || parameter.kind == BROOK_SCATTER ||
           parameter.kind == BROOK_PACKED || parameter.kind == BROOK_RESULT;
}

detail::Argument argumentFor(const brook_parameter& parameter, const brook_argument& given) {
    const bool isConstant = parameter.kind == BROOK_CONSTANT;
    const auto require = [&](bool holds, std::string_view what) {
        if (!holds) refuse(concat("the argument for '", parameter.name, "' ", what));
    };
    const auto requireKind = [&](bool suits) {
        require(suits, isConstant                       ? "must be a number or bytes"
                       : parameter.kind == BROOK_RESULT ? "must be a stream or a variable"
                       : parameter.extents              ? "must be a stream or bytes"
                                                        : "must be a stream");
    };
    const auto onHost = [&](const void* data) {
        require(data && given.size > 0, "is null, or has no size");
        return detail::Argument(data, given.size);
    };
    switch (given.kind) {
    case BROOK_STREAM_ARGUMENT:
        requireKind(!isConstant);
        require(given.stream, "is null");
        return given.stream->stream;
    case BROOK_REAL_ARGUMENT: requireKind(isConstant); return {&given.real, {8, "double", nullptr}};
    case BROOK_INTEGER_ARGUMENT:
        requireKind(isConstant);
        return {&given.integer, {8, "long", nullptr}};
    case BROOK_BYTES_ARGUMENT:
        requireKind(isConstant || parameter.extents);
        return onHost(given.bytes);
    case BROOK_VARIABLE_ARGUMENT:
        requireKind(parameter.kind == BROOK_RESULT);
        return onHost(given.variable);
    }
    refuse(concat("the argument for '", parameter.name, "' has no valid kind"));
}

/// The runtime compares structs by name and size, but each module may define its own.
void requireSuitableStream(const brook_parameter& parameter, const brook_stream& given) {
    const bool isPacked = parameter.kind == BROOK_PACKED;
    const bool isNamesake = std::string_view(given.type->name) == parameter.type->name;
    if ((isPacked || isNamesake) && !haveSameLayout(*given.type, *parameter.type))
        refuse(concat('\'', parameter.name, "' needs a stream of ", parameter.type->name,
                      isNamesake ? " with this module's fields"
                                 : concat(", not of ", given.type->name)));
    if (isPacked && usableView(given.stream).cell->sharing)
        refuse(concat('\'', parameter.name,
                      "' gets new memory of the size that it needs, so it cannot be wrapped"));
}

std::optional<uint4> positionFrom(int rank, const int64_t* slowestFirst, uint32_t beyondRank) {
    if (!slowestFirst) return std::nullopt;
    if (rank < 1 || rank > ir::maxRank)
        refuse(concat("a box of positions has 1 to ", ir::maxRank, " dimensions, not ", rank));
    uint4 position(beyondRank);
    for (int dimension = 0; dimension < rank; ++dimension) {
        const int64_t value = slowestFirst[rank - 1 - dimension];
        if (value < 0 || value > INT32_MAX)
            refuse(concat("a box of positions cannot have the start or the extent ", value));
        position[dimension] = static_cast<uint32_t>(value);
    }
    return position;
}

CallOptions optionsFrom(const brook_call_options& given) {
    return {.domain = {positionFrom(given.rank, given.first, 0),
                       positionFrom(given.rank, given.extents, 1)},
            .queue = given.has_queue || given.queue ? std::optional(given.queue) : std::nullopt,
            .isFromProgram = true};
}

void call(const brook_kernel& kernel, Arguments given, const brook_call_options& options) {
    std::vector<detail::Argument> arguments;
    for (size_t index = 0; index < given.size(); ++index)
        arguments.push_back(argumentFor(kernel.parameters[index], given[index]));
    const Callee& callee = *static_cast<const Callee*>(kernel.internal);
    detail::KernelImage& chosen = callee.kernel.imageFor(arguments.data());
    for (size_t index = 0; index < given.size(); ++index)
        if (const brook_stream* stream = streamIn(given[index]))
            requireSuitableStream(callee.descriptions[chosen.index].parameters[index], *stream);
    Kernel(chosen).call(arguments.data(), optionsFrom(options));
}

} // namespace
} // namespace brook::runtime::c

using namespace brook::runtime::c;

brook_argument brook_stream_argument(brook_stream* stream) {
    return {BROOK_STREAM_ARGUMENT, stream, 0, 0, nullptr, nullptr, 0};
}

brook_argument brook_real_argument(double real) {
    return {BROOK_REAL_ARGUMENT, nullptr, real, 0, nullptr, nullptr, 0};
}

brook_argument brook_integer_argument(int64_t integer) {
    return {BROOK_INTEGER_ARGUMENT, nullptr, 0, integer, nullptr, nullptr, 0};
}

brook_argument brook_bytes_argument(const void* bytes, size_t size) {
    return {BROOK_BYTES_ARGUMENT, nullptr, 0, 0, bytes, nullptr, size};
}

brook_argument brook_variable_argument(void* variable, size_t size) {
    return {BROOK_VARIABLE_ARGUMENT, nullptr, 0, 0, nullptr, variable, size};
}

brook_status brook_call(const brook_kernel* kernel, const brook_argument* arguments,
                        size_t argument_count, const brook_call_options* options) {
    Arguments given; // Empty until it is known which of them are outputs.
    return statusOf(
        kernel ? brook::concat("kernel '", kernel->name, '\'') : __func__, BROOK_FAILED,
        [&] {
            if (argument_count != required(kernel, "kernel")->parameter_count)
                refuse(brook::concat("it takes ",
                                     brook::counted(kernel->parameter_count, "argument"), ", not ",
                                     argument_count));
            given = {required(arguments, "arguments"), argument_count};
            call(*kernel, given, options ? *options : brook_call_options{});
        },
        [&](const brook::runtime::Failure& failure) {
            for (size_t index = 0; index < given.size(); ++index)
                if (streamIn(given[index]) && isWritten(kernel->parameters[index]))
                    brook::runtime::spoil(given[index].stream->stream, failure);
        });
}

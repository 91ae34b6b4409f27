// What libbrook exports for libbrook_algorithms alone. The two are built and installed together.
#pragma once

#include "ir/ir.h"

#include <brook/core/generated.h>

#include <functional>
#include <span>
#include <string>

namespace brook::detail {

using Outputs = std::initializer_list<const BasicStream*>;

/// Runs `body` as one operation, whose failure is reported once and stays on the outputs.
BROOK_API void perform(const char* name, Outputs outputs, const std::function<void()>& body);
/// The same, but its calls may wait to be fused, so it must not use `aliasOf`.
BROOK_API void performLazily(const char* name, Outputs outputs, const std::function<void()>& body);
/// The same for a result that becomes a new stream.
BROOK_API BasicStream produce(const char* name, const std::function<BasicStream()>& body);

// The rest is for such a body, and throws.

[[noreturn]] BROOK_API void refuse(const std::string& message);

/// Its texts last as long as the stream.
BROOK_API ElementType typeOf(const BasicStream& given);
BROOK_API std::string describeType(const BasicStream& given);
/// As a kernel's parameter compares them.
BROOK_API bool isSameType(const ElementType& one, const ElementType& other);
/// The shape of a reduction's result, which must fit, in the rank of its input.
BROOK_API Shape pairedShapeOf(const BasicStream& result, const BasicStream& input);
BROOK_API std::string describeShape(const Shape& shape);
BROOK_API std::string_view backEndOf(const BasicStream& given);
BROOK_API int cpuThreadCount();
BROOK_API bool overlap(const BasicStream& one, const BasicStream& other);

/// The bits that a number of any type has as a scalar of the wanted one.
BROOK_API uint64_t bitsOf(const Argument& number, const char* name, ir::Scalar wanted);

/// On the device of `model`.
BROOK_API BasicStream zerosBeside(const BasicStream& model, const Shape& shape,
                                  const ElementType& type);
/// The same with undefined contents. `deliver` may take its memory.
BROOK_API BasicStream scratchBeside(const BasicStream& model, const Shape& shape,
                                    const ElementType& type);
/// The same bytes in another shape and type; for a domain, those of a copy. It may reach past them
/// to the next multiple of 64.
BROOK_API BasicStream aliasOf(const BasicStream& given, const Shape& shape,
                              const ElementType& type);
/// Gives `to` the bytes of `result`, which is not to be used again.
BROOK_API void deliver(const BasicStream& result, const BasicStream& to);

/// The last reduction that `body` calls, or null.
BROOK_API const ir::Kernel* reductionCalledBy(const std::function<void()>& body);

/// Lets `work` queue calls of the device's own API, on the memory of these aliases.
BROOK_API void runNatively(std::span<const BasicStream> aliases,
                           const std::function<void(std::span<void* const>)>& work);

} // namespace brook::detail

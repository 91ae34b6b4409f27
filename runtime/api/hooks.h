// What libbrook exports for libbrook_algorithms alone. The two are built and installed together.
#pragma once

#include "api/kernel.h"
#include "ir/ir.h"
#include "module/signature.h"

#include <brook/core/generated.h>
#include <brook/core/memory_kind.h>

#include <functional>
#include <span>
#include <string>

namespace brook::detail {

using Outputs = std::initializer_list<const BasicStream*>;

/// Runs `body` as one operation, whose failure is reported once and stays on the outputs.
BROOK_API void perform(const char* name, Outputs outputs, const std::function<void()>& body,
                       BRerror code = BR_ERROR_KERNEL);
/// The same for a result that becomes a new stream.
BROOK_API BasicStream produce(const char* name, const std::function<BasicStream()>& body,
                              BRerror code = BR_ERROR_KERNEL);

// The rest is for such a body, and throws. A body uses these and `Kernel` in place of the public
// functions, which would each be an operation of their own.

using runtime::Kernel;

[[noreturn]] BROOK_API void refuse(const std::string& message);

/// Its texts last as long as the stream.
BROOK_API ElementType typeOf(const BasicStream& given);
BROOK_API std::string describeType(const BasicStream& given);
/// As a kernel's parameter compares them.
BROOK_API bool isSameType(const ElementType& one, const ElementType& other);
/// The parts of an element. A struct's are known only if a kernel takes it.
BROOK_API module::Type layoutOf(const ElementType& type);
BROOK_API module::Type layoutOf(ir::Scalar scalar, int components);
/// The shape of a reduction's result, which must fit, in the rank of its input.
BROOK_API Shape pairedShapeOf(const BasicStream& result, const BasicStream& input);
BROOK_API std::string describeShape(const Shape& shape);
/// What a device can do, as far as the library chooses its methods by it.
struct DeviceTraits {
    const void* identity;
    MemoryKind memoryKind;
    // As Device gives them.
    int poolThreads;
    bool letsGroupsWait;
    bool isCompound;
    int64_t slabs; ///< For a stream of the given one's size.
};
BROOK_API DeviceTraits traitsOf(const BasicStream& given);
BROOK_API bool overlap(const BasicStream& one, const BasicStream& other);

/// The bits that a number of any type has as a scalar of the wanted one.
BROOK_API uint64_t bitsOf(const Argument& number, const char* name, ir::Scalar wanted);

/// On the device of `model`.
BROOK_API BasicStream zerosBeside(const BasicStream& model, const Shape& shape,
                                  const ElementType& type);
/// The same with undefined contents, and no call on it waits to be fused. `deliver` may take its
/// memory.
BROOK_API BasicStream scratchBeside(const BasicStream& model, const Shape& shape,
                                    const ElementType& type);
BROOK_API BasicStream scratchOnCurrentDevice(const Shape& shape, const ElementType& type);
/// The same bytes in another shape and type; for a domain, those of a copy. It may reach past them
/// to the next multiple of 64.
BROOK_API BasicStream aliasOf(const BasicStream& given, const Shape& shape,
                              const ElementType& type);
/// Gives `to` the bytes of `result`, which is not to be used again.
BROOK_API void deliver(const BasicStream& result, const BasicStream& to);

/// A new stream with the values of `result`, which is not to be used again.
BROOK_API BasicStream adopt(const BasicStream& result);

BROOK_API BasicStream domainOf(const BasicStream& given, const Shape& first, const Shape& end);
/// Before every element is written, part by part. Nothing computes or copies the old ones then.
BROOK_API void discardValues(const BasicStream& given);
/// Both have one shape and one size of element.
BROOK_API void copyDomain(const BasicStream& from, const BasicStream& to);
BROOK_API void upload(const void* source, const BasicStream& to);
BROOK_API void download(const BasicStream& from, void* destination);

/// Lets `work` queue calls of the device's own API, on the memory of these aliases.
BROOK_API void runNatively(std::span<const BasicStream> aliases,
                           const std::function<void(std::span<void* const>)>& work);

} // namespace brook::detail

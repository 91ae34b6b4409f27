// Streams to and from DLPack's tensors.
#include "api/interop/access.h"
#include "api/interop/foreign_memory.h"
#include "api/stream_handle.h"
#include "device/back_ends.h"
#include "launch/numbers.h"

#include <brook/dlpack.h>

#include <algorithm>

namespace brook {

using namespace runtime;
using ir::Scalar;

namespace {

constexpr uint8_t boolCode = 6; // It is newer than some of DLPack's headers.

DLDataType dataTypeOf(Scalar scalar) {
    const uint8_t code = scalar == Scalar::Bool                     ? boolCode
                         : scalar == Scalar::BFloat16               ? uint8_t{kDLBfloat}
                         : isFloat(scalar) && !isFixedPoint(scalar) ? uint8_t{kDLFloat}
                         : isSigned(scalar)                         ? uint8_t{kDLInt}
                                                                    : uint8_t{kDLUInt};
    return {code, static_cast<uint8_t>(bitsOf(scalar)), 1};
}

NumericType numericTypeOf(DLDataType type) {
    const int parts = type.code == kDLComplex ? 2 : 1;
    for (const ir::ScalarInfo& scalar : ir::scalarTable) {
        if (isFixedPoint(scalar.type)) continue;
        const DLDataType ours = dataTypeOf(scalar.type);
        if (ours.code == (parts == 2 ? uint8_t{kDLFloat} : type.code) &&
            ours.bits * parts == type.bits && type.lanes > 0 && type.lanes * parts <= 4)
            return {scalar.type, type.lanes * parts};
    }
    throw Failure(concat("Brook has no type with DLPack's code ", int{type.code}, ", ",
                         int{type.bits}, " bits and ", counted(type.lanes, "lane")));
}

detail::MemoryKind kindOf(DLDevice device) {
    switch (device.device_type) {
    case kDLCPU:
    case kDLCUDAHost: return detail::HostMemory;
    case kDLCUDA:
    case kDLCUDAManaged: return detail::CudaMemory;
    case kDLOpenCL: return detail::OpenClMemory;
    default:
        throw Failure(
            concat("Brook has no back end for DLPack's device type ", int{device.device_type}));
    }
}

/// Removes the last dimension, which holds the components or the bytes of one element.
void foldLast(std::vector<int64_t>& extents, std::vector<int64_t>& strides) {
    const int64_t length = extents.back();
    extents.pop_back();
    if (strides.empty()) return;
    bool isWhole = strides.back() == 1;
    strides.pop_back();
    for (size_t index = 0; index < strides.size(); ++index) {
        isWhole &= extents[index] <= 1 || strides[index] % length == 0;
        strides[index] /= length;
    }
    if (!isWhole) throw Failure("its strides cut elements apart; make a contiguous copy");
}

View viewOf(const DLTensor& tensor, ForeignMemory foreign, const detail::ElementType* wanted) {
    if (tensor.ndim < 0 || (tensor.ndim > 0 && !tensor.shape))
        throw Failure("the tensor has no shape");
    foreign.kind = kindOf(tensor.device);
    foreign.memory = tensor.data;
    foreign.offset = tensor.byte_offset;
    std::vector<int64_t> extents(tensor.shape, tensor.shape + tensor.ndim);
    if (tensor.strides) foreign.strides.assign(tensor.strides, tensor.strides + tensor.ndim);

    const NumericType given = numericTypeOf(tensor.dtype);
    const std::string name =
        concat(brookName(given.scalar), given.components > 1 ? concat(given.components) : "");
    const detail::ElementType own{size_t{sizeOf(given.scalar)} * given.components, name.c_str(),
                                  nullptr};
    if (wanted) {
        const auto numeric = numericTypeNamed(wanted->name ? wanted->name : "");
        const bool folds = wanted->size > own.size && !extents.empty() &&
                           extents.back() * own.size == wanted->size;
        if ((numeric && numeric->scalar != given.scalar) || (!folds && wanted->size != own.size))
            throw Failure(concat("a tensor of ", name, " with the shape (", join(extents, ", "),
                                 ") is no stream of ", TypeId::of(*wanted).describe()));
        if (folds) foldLast(extents, foreign.strides);
    }
    const Shape shape = extents.empty()
                            ? Shape(1)
                            : Shape::fromSlowest(static_cast<int>(extents.size()), extents.data());
    return wrap(std::move(foreign), shape, wanted ? *wanted : own);
}

DLDevice dlDeviceOf(const runtime::Device& device) {
    constexpr std::array types{kDLCPU, kDLCUDA, kDLOpenCL};
    const Devices& all = backEndNamed(device.backEnd())->devices();
    const auto found = std::ranges::find(all, &device);
    return {types[device.memoryKind()],
            found == all.end() ? 0 : static_cast<int>(found - all.begin())};
}

/// A vector's components, or a struct's bytes, are one more dimension.
template <typename Managed> struct Exported {
    explicit Exported(const BasicStream& given) : kept(given) {
        const View& view = usableView(given);
        const StreamCell& cell = *view.cell;
        const NumericType numeric =
            numericTypeNamed(view.type().name)
                .value_or(NumericType{Scalar::U8, static_cast<int>(cell.elementBytes)});
        for (int dimension = view.rank; dimension-- > 0;) {
            extents.push_back(view.extents[dimension]);
            strides.push_back(view.strides[dimension] * numeric.components);
        }
        extents.push_back(numeric.components);
        strides.push_back(1);
        DLTensor& tensor = managed.dl_tensor;
        tensor = {cell.device->nativeMemoryOf(cell.value->buffer.memory()),
                  dlDeviceOf(cell.device->home()),
                  view.rank + (numeric.components > 1),
                  dataTypeOf(numeric.scalar),
                  extents.data(),
                  strides.data(),
                  view.offset() * cell.elementBytes};
        // Some consumers ignore `byte_offset`, so it goes into the pointer where that is possible.
        if (tensor.device.device_type != kDLOpenCL)
            tensor.data = static_cast<char*>(tensor.data) + std::exchange(tensor.byte_offset, 0);
        managed.manager_ctx = this;
        managed.deleter = [](Managed* self) { delete static_cast<Exported*>(self->manager_ctx); };
    }

    BasicStream kept;
    std::vector<int64_t> extents;
    std::vector<int64_t> strides;
    Managed managed{}; // NOLINT(bugprone-invalid-enum-default-initialization)
};

bool isReadOnly(const View& view) { return view.cell->sharing && view.cell->sharing->isReadOnly; }

/// An owner that calls the tensor's deleter when it is destroyed.
template <typename Managed> std::shared_ptr<void> ownerOf(Managed* tensor) {
    if (!tensor) throw Failure("the tensor is null");
    return {tensor, [](Managed* held) {
                if (held->deleter) held->deleter(held);
            }};
}

} // namespace

BasicStream detail::wrap(DLManagedTensor* tensor, const ElementType* type, void* queue) {
    return streamOrFailure("fromDlPack", BR_ERROR_DECLARATION, [&] {
        const std::shared_ptr<void> owner = ownerOf(tensor);
        return viewOf(tensor->dl_tensor, {.queue = queue, .owner = owner}, type);
    });
}

BasicStream detail::wrap(DLManagedTensorVersioned* tensor, const ElementType* type, void* queue) {
    return streamOrFailure("fromDlPack", BR_ERROR_DECLARATION, [&] {
        const std::shared_ptr<void> owner = ownerOf(tensor);
        // In another major version, only the fields up to the flags, with the deleter, keep their
        // places.
        if (tensor->version.major != DLPACK_MAJOR_VERSION)
            throw Failure(concat("the tensor is of DLPack ", tensor->version.major, '.',
                                 tensor->version.minor, ", and Brook knows version ",
                                 DLPACK_MAJOR_VERSION));
        const bool isMarked = (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
        return viewOf(tensor->dl_tensor, {.queue = queue, .isReadOnly = isMarked, .owner = owner},
                      type);
    });
}

DLManagedTensor* toDlPack(const BasicStream& given, void* consumer) {
    DLManagedTensor* tensor = nullptr;
    attempt("toDlPack", BR_ERROR_INVALID_PARAMATER, [&] {
        const View& view = usableView(given);
        if (isReadOnly(view))
            throw Failure("the stream is read-only, which only toVersionedDlPack can pass on");
        handOver(view, consumer);
        tensor = &(new Exported<DLManagedTensor>(given))->managed;
    });
    return tensor;
}

DLManagedTensorVersioned* toVersionedDlPack(const BasicStream& given, void* consumer) {
    DLManagedTensorVersioned* tensor = nullptr;
    attempt("toVersionedDlPack", BR_ERROR_INVALID_PARAMATER, [&] {
        const View& view = usableView(given);
        handOver(view, consumer);
        tensor = &(new Exported<DLManagedTensorVersioned>(given))->managed;
        tensor->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
        tensor->flags = isReadOnly(view) ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    });
    return tensor;
}

} // namespace brook

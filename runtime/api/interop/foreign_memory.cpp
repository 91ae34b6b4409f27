#include "api/interop/foreign_memory.h"

#include "api/stream_handle.h"
#include "device/cuda/driver.h"
#include "device/opencl/loader.h"
#include "device/opencl/opencl_device.h"
#include "launch/numbers.h"
#include "slabs/current_device.h"

#include <bit>
#include <numeric>

namespace brook::runtime {
namespace {

/// GPU code assumes that a buffer's address is a multiple of this many bytes.
constexpr size_t widestAccess = 16;

/// What is known of the allocation that holds the memory.
struct Allocation {
    Device* device = nullptr;
    const void* buffer = nullptr; ///< As in Sharing.
    uintptr_t begin = 0;
    size_t room = SIZE_MAX; ///< The bytes from `begin` to the allocation's end.
};

Allocation on(Device& device, const ForeignMemory& foreign) {
    return {&device, nullptr, std::bit_cast<uintptr_t>(foreign.memory) + foreign.offset};
}

Allocation onCuda(const ForeignMemory& foreign) {
    Device& first = chooseDevice("cuda", "");
    if (!foreign.memory) return {&first};
    const cuda::Address address = std::bit_cast<cuda::Address>(foreign.memory) + foreign.offset;
    const auto& query = cuda::driver().cuPointerGetAttribute;
    int ordinal = 0;
    int status = 0;
    const auto askForDevice = [&] {
        status = query.unchecked(&ordinal, cuda::pointerDevice, address);
    };
    // Starting the first device's context costs time and memory, so it is the last resort.
    askForDevice();
    if (status == cuda::invalidContext) first.runNatively({}, askForDevice);
    if (status != 0) throw Failure("the pointer is not to CUDA memory");
    Allocation allocation{&chooseDevice("cuda", concat(ordinal)), nullptr, address};
    allocation.device->runNatively({}, [&] {
        cuda::Address start = 0;
        size_t bytes = 0;
        if (query.unchecked(&start, cuda::pointerRangeStart, address) == 0 &&
            query.unchecked(&bytes, cuda::pointerRangeBytes, address) == 0)
            allocation.room = start + bytes - address;
    });
    return allocation;
}

Allocation onOpenCl(ForeignMemory& foreign) {
    using opencl::infoOf;
    auto* const buffer = static_cast<cl_mem>(foreign.memory);
    if (!buffer || !foreign.queue) throw Failure("it needs a buffer, and a queue of its context");
    if (infoOf<cl_context>(buffer, CL_MEM_CONTEXT) !=
        infoOf<cl_context>(static_cast<cl_command_queue>(foreign.queue), CL_QUEUE_CONTEXT))
        throw Failure("the buffer and the queue belong to different contexts");
    opencl::loader().clRetainMemObject(buffer);
    foreign.owner = {buffer, [earlier = foreign.owner](cl_mem held) {
                         opencl::loader().clReleaseMemObject.unchecked(held);
                     }};
    foreign.isReadOnly |= (infoOf<cl_mem_flags>(buffer, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0;
    auto* const parent = infoOf<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto size = infoOf<size_t>(buffer, CL_MEM_SIZE);
    return {&deviceOfOpenClQueue(foreign.queue), parent ? parent : buffer,
            infoOf<size_t>(buffer, CL_MEM_OFFSET) + foreign.offset,
            size - std::min(size, foreign.offset)};
}

/// Sets the view's strides. Returns how many elements it spans in memory, gaps included.
int64_t takeStrides(View& view, const std::vector<int64_t>& strides) {
    if (strides.empty() || view.count() == 0) return view.count();
    int64_t span = 1;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        const int32_t extent = view.extents[dimension];
        const int64_t stride = extent > 1 ? strides[view.rank - 1 - dimension] : span;
        if (stride < span || (dimension == 0 && stride > 1) || stride > (int64_t{1} << 46) / extent)
            throw UnsuitableLayout(
                concat("the strides (", join(strides, ", "),
                       ") are not those of rows in order; make a contiguous copy"));
        view.strides[dimension] = stride;
        span += stride * (extent - 1);
    }
    return span;
}

/// How many elements before the stream's first one its buffer must start, to be aligned.
int32_t leadOf(const ForeignMemory& foreign, uintptr_t begin, const detail::ElementType& type) {
    const auto numeric = numericTypeNamed(type.name ? type.name : "");
    const size_t alignment = foreign.kind != detail::HostMemory ? std::gcd(widestAccess, type.size)
                             : numeric                          ? sizeOf(numeric->scalar)
                                                                : 1;
    if (foreign.kind == detail::OpenClMemory) {
        if (foreign.offset % type.size != 0 || foreign.offset / type.size > INT32_MAX / 2)
            throw Failure(concat("a stream cannot start at byte ", foreign.offset, " of a buffer"));
        return static_cast<int32_t>(foreign.offset / type.size);
    }
    if (begin % alignment != 0)
        throw UnsuitableLayout(concat("the address is not a multiple of ", alignment));
    int32_t lead = 0;
    while (foreign.kind == detail::CudaMemory && (begin - lead * type.size) % widestAccess != 0)
        ++lead;
    return lead;
}

} // namespace

View wrap(ForeignMemory foreign, const Shape& shape, const detail::ElementType& type) {
    if (foreign.kind != detail::HostMemory) requireLiveDrivers();
    const Allocation allocation = foreign.device ? on(*foreign.device, foreign)
                                  : foreign.kind == detail::HostMemory ? on(hostDevice(), foreign)
                                  : foreign.kind == detail::CudaMemory ? onCuda(foreign)
                                                                       : onOpenCl(foreign);
    View view = View::withoutMemory(*allocation.device, shape, type);
    if (view.count() == 0) return View::declare(*allocation.device, shape, type);
    if (!foreign.memory)
        throw Failure(concat("the pointer for the shape ", describe(shape), " is null"));
    const int64_t span = takeStrides(view, foreign.strides);
    const size_t bytes = span * type.size;
    if (bytes > allocation.room)
        throw Failure(concat("the shape ", describe(shape), " needs ", bytes,
                             " bytes, but the memory has ", allocation.room));
    view.first[0] = leadOf(foreign, allocation.begin, type);
    allocation.device->takeOver(foreign.queue);

    view.cell =
        std::make_shared<StreamCell>(*allocation.device, TypeId::of(type), view.first[0] + span);
    StreamCell& cell = *view.cell;
    cell.borrow(allocation.buffer
                    ? foreign.memory
                    : std::bit_cast<Memory>(allocation.begin - view.first[0] * type.size));
    cell.sharing = std::unique_ptr<Sharing>(
        new Sharing{allocation.buffer, allocation.begin, allocation.begin + bytes,
                    foreign.isReadOnly, true, std::move(foreign.owner)});
    cell.sharing->exposure = allocation.device->expose(cell.value->buffer.memory());
    return view;
}

} // namespace brook::runtime

brook::BasicStream brook::detail::wrap(MemoryKind kind, const void* memory, bool isReadOnly,
                                       const Shape& shape, const ElementType& type, void* queue) {
    constexpr std::array names{"wrapHost", "wrapCuda", "wrapOpenCl"};
    return runtime::streamOrFailure(names[kind], BR_ERROR_DECLARATION, [&] {
        return runtime::wrap({kind, const_cast<void*>(memory), 0, queue, isReadOnly}, shape, type);
    });
}

void brook::useDeviceOf(const BasicStream& given) {
    runtime::attempt("useDeviceOf", BR_ERROR_INVALID_PARAMATER,
                     [&] { runtime::deviceOfThread() = runtime::usableView(given).cell->device; });
}

// The C API's functions on devices and streams.
#include "api/c/handles.h"
#include "api/c/status.h"
#include "api/c/types.h"
#include "api/check/findings.h"
#include "api/interop/foreign_memory.h"
#include "api/stream_handle.h"
#include "api/whole_device.h"
#include "slabs/current_device.h"

namespace brook::runtime::c {
namespace {

Device& deviceOf(brook_device* device) {
    return device ? *reinterpret_cast<Device*>(device) : currentDevice();
}

Shape shapeFrom(int rank, const int64_t* extents) {
    return Shape::fromSlowest(rank, required(extents, "extents"));
}

ForeignMemory foreignMemoryOf(const brook_memory& memory, int rank) {
    constexpr std::array kinds{detail::HostMemory, detail::CudaMemory, detail::OpenClMemory};
    if (static_cast<size_t>(memory.kind) >= kinds.size()) refuse("the memory has no valid kind");
    if (memory.kind == BROOK_HOST_MEMORY && memory.queue) refuse("host memory takes no queue");
    ForeignMemory foreign{kinds[memory.kind], memory.address, memory.offset, memory.queue,
                          memory.is_read_only != 0};
    if (memory.strides)
        foreign.strides.assign(memory.strides, memory.strides + std::clamp(rank, 0, ir::maxRank));
    return foreign;
}

const View& viewOf(const brook_stream* stream) {
    return usableView(required(stream, "stream")->stream);
}

const View& viewForTransfer(const brook_stream* stream, const void* host, size_t size) {
    const View& view = viewOf(stream);
    if (size != view.bytes())
        refuse(concat("the host has ", counted(size, "byte"), ", but a stream of ",
                      stream->type->name, " of shape ", describe(view.shape()), " has ",
                      view.bytes()));
    if (size > 0 && !host) refuse("the host's pointer is null");
    return view;
}

} // namespace
} // namespace brook::runtime::c

using namespace brook::runtime;
using namespace brook::runtime::c;

brook_status brook_find_device(const char* back_end, int index, brook_device** device) {
    return give(__func__, BROOK_NOT_SUPPORTED, device, "device", [&] {
        return reinterpret_cast<brook_device*>(&chooseDevice(
            required(back_end, "back_end"), brook::concat(index), {"'back_end'", "'index'"}));
    });
}

brook_status brook_device_name(brook_device* device, const char** name) {
    return give(__func__, BROOK_FAILED, name, "name",
                [&] { return deviceOf(device).name().c_str(); });
}

brook_status brook_finish(brook_device* device) {
    return statusOf(__func__, BROOK_FAILED, [&] { finishAllOn(deviceOf(device)); });
}

brook_status brook_create_stream(brook_device* device, const brook_type* type, int rank,
                                 const int64_t* extents, brook_stream** stream) {
    return give(__func__, BROOK_INVALID_ARGUMENT, stream, "stream", [&] {
        const View view = View::declare(deviceOf(device), shapeFrom(rank, extents),
                                        elementTypeOf(*required(type, "type")));
        return new brook_stream{brook::detail::StreamHandle::streamOf(view), type};
    });
}

brook_status brook_wrap_stream(const brook_memory* memory, const brook_type* type, int rank,
                               const int64_t* extents, brook_stream** stream) {
    return give(__func__, BROOK_INVALID_ARGUMENT, stream, "stream", [&] {
        const View view = wrap(foreignMemoryOf(*required(memory, "memory"), rank),
                               shapeFrom(rank, extents), elementTypeOf(*required(type, "type")));
        return new brook_stream{brook::detail::StreamHandle::streamOf(view), type};
    });
}

brook_status brook_release_stream(brook_stream* stream) {
    if (!stream) return BROOK_OK;
    const std::unique_ptr<brook_stream> owner(stream);
    return statusOf(__func__, BROOK_FAILED, [&] { viewOf(stream).cell->returnToOwner(); });
}

brook_status brook_describe_stream(const brook_stream* stream, brook_stream_info* info) {
    return give(__func__, BROOK_FAILED, info, "info", [&] {
        const View& view = viewOf(stream);
        brook_stream_info found{reinterpret_cast<brook_device*>(&view.device()),
                                stream->type,
                                view.rank,
                                {},
                                view.bytes()};
        std::reverse_copy(view.extents.begin(), view.extents.begin() + view.rank, found.extents);
        return found;
    });
}

brook_status brook_upload(brook_stream* stream, const void* source, size_t size) {
    return statusOf(
        __func__, BROOK_FAILED, [&] { viewForTransfer(stream, source, size).copyFromHost(source); },
        [&](const Failure& failure) {
            if (stream) spoil(stream->stream, failure);
        });
}

brook_status brook_download(const brook_stream* stream, void* destination, size_t size) {
    return statusOf(__func__, BROOK_FAILED, [&] {
        const View& view = viewForTransfer(stream, destination, size);
        view.cell->error.requireSound();
        if (watchOptions().checks) check::tellIfNeverWritten(view);
        view.copyToHost(destination);
    });
}

brook_status brook_clear_failure(brook_stream* stream) {
    return statusOf(__func__, BROOK_FAILED, [&] { viewOf(stream).cell->error.takeCode(); });
}

#include <brook/brookgpu/stream.h>
#include <brook/brookplus/functions.h>

#include "api/stream_handle.h"
#include "compat/brookgpu/stream_type.h"
#include "slabs/current_device.h"

namespace brook {
namespace {

using detail::StreamHandle;

// A StreamInterface has no data. Its address is that of the stream's handle.
StreamHandle* handleOf(const StreamInterface* interface) {
    return reinterpret_cast<StreamHandle*>(const_cast<StreamInterface*>(interface));
}

BasicStream streamWith(const StreamType* fields, const Shape& shape) {
    using namespace runtime;
    return streamOrFailure("declaring a stream", BR_ERROR_DECLARATION, [&] {
        return View::declare(currentDevice(), shape, elementTypeOf(fields));
    });
}

const StreamType* fieldsOf(const StreamInterface* interface) {
    return detail::fieldsOf(handleOf(interface)->view.cell->elementType());
}

} // namespace

stream::stream(const StreamInterface* other)
    : BasicStream(StreamHandle::anotherCopy(handleOf(other))) {}

stream::stream(const StreamType* fields, ...) {
    std::va_list arguments;
    va_start(arguments, fields);
    const Shape shape = runtime::readShape(arguments);
    va_end(arguments);
    *this = streamWith(fields, shape);
}

stream::stream(const unsigned extents[], unsigned rank, const StreamType* fields,
               bool /*isReadOnly*/)
    : BasicStream(streamWith(fields, Shape::fromSlowest(static_cast<int>(rank), extents))) {}

StreamInterface* stream::operator->() const {
    return reinterpret_cast<StreamInterface*>(StreamHandle::of(*this));
}

unsigned StreamInterface::getDimension() const { return handleOf(this)->view.rank; }
const unsigned* StreamInterface::getExtents() const { return handleOf(this)->slowestFirst.data(); }
unsigned StreamInterface::getTotalSize() const { return handleOf(this)->view.count(); }
unsigned StreamInterface::getElementSize() const { return handleOf(this)->view.cell->elementBytes; }

unsigned StreamInterface::getFieldCount() const {
    unsigned count = 0;
    for (const StreamType* fields = fieldsOf(this); fields[count] != __BRTNONE;) ++count;
    return count;
}

StreamType StreamInterface::getIndexedFieldType(unsigned index) const {
    return index < getFieldCount() ? fieldsOf(this)[index] : __BRTNONE;
}

void StreamInterface::Read(const detail::HostSource& source, const detail::CallSite& site) const {
    streamRead(this, source, site);
}
void StreamInterface::Write(const detail::HostDestination& destination,
                            const detail::CallSite& site) const {
    streamWrite(this, destination, site);
}

void* StreamInterface::getIndexedFieldRenderData(unsigned /*index*/) const {
    synchronizeRenderData();
    return nullptr;
}

void StreamInterface::synchronizeRenderData() const { detail::refuseTextureSharing(stream(this)); }

} // namespace brook

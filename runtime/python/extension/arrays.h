// Reads where an array of any library lies, and what it holds.
#pragma once

#include "bridge.h"
#include "layout.h"
#include "scalars.h"

namespace brook::python {

/// A device, as Python holds it.
struct DeviceHandle {
    brook_device* device;
};

/// What a brook.Stream holds.
struct StreamHandle {
    brook_stream held;
    bool hasNoDimensions = false; ///< Python sees the shape (), and Brook <1>.

    static StreamHandle zeros(brook_device* device, const brook_type& type, const Dims& shape,
                              const Subject& subject);
    Dims shape() const;
};

struct ExchangeApi;

/// What the extension needs to know of a class of brook._libraries, and of one type of its arrays.
struct Library {
    enum class Protocol : uint8_t { Stream, Buffer, Torch, DlPack };

    nb::object adapter;
    Protocol protocol;
    /// It makes arrays that we may write, and uses and frees them in the order of a CUDA stream.
    bool isMutable;
    bool isWritable; ///< Its arrays may be given as outputs.
    const ExchangeApi* exchange = nullptr;

    /// Null for a number, a list or anything else that is no array.
    static const Library* of(nb::handle object);
    static const Library& ofStreams();
};

struct Array {
    Subject subject{};
    const Library* library = nullptr;
    nb::object object{};
    nb::object keeper{}; ///< What keeps the memory alive, if `object` may not.
    /// A stream has only this. Any other array has only what follows it.
    StreamHandle* stream = nullptr;

    void* data = nullptr;
    brook_device* gpu = nullptr;
    void* queue = nullptr;
    bool isReadOnly = false;
    Item item{};
    int64_t itemBytes = 0;
    Layout layout{};

    static Array read(nb::handle object, const Library& library, const Subject& subject,
                      bool isWritten);
    /// `object` becomes a StreamHandle.
    static Array holding(StreamHandle handle, const Subject& subject);

    brook_device* device() const;
    /// The type of a stream with the same shape.
    const brook_type& ownType() const;
    /// Leaves out the last axes, which hold a vector's components. Raises unless it has that type.
    Dims shapeAs(const brook_type& type) const;
    /// Whether it has been broadcast, so that one item stands at several positions.
    bool hasRepeats() const;
    /// For the first `rank` axes. Nothing if there are gaps within an element.
    std::optional<Layout> layoutOfElements(int rank) const;
};

} // namespace brook::python

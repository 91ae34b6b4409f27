// The elements of a stream, and views of them.
#pragma once

#include "base/failure.h"
#include "damage.h"
#include "device/device.h"
#include "graph/stream_state.h"
#include "launch/element_types.h"

#include <brook/core/basic_stream.h>

#include <atomic>

namespace brook::runtime {

using codegen::Extents;

/// Of a stream in bytes, and of a call in positions. It leaves room for arithmetic in 64 bits.
inline constexpr double largestSize = 0x1p62;

enum class Use : uint8_t {
    Read,
    Change,
    Replace, ///< Writes every element of the view, and reads none.
};

enum class Contents : uint8_t {
    Blank,  ///< They read as zeros, but most are overwritten first.
    Queued, ///< A call in the device's queue would compute them.
    Stored,
};

/// Of memory that other code can reach. It stays where it is, and no call on it is held back.
struct Sharing {
    /// Where the bytes are: from `begin` up to `end` of an OpenCL buffer, or else of all memory.
    const void* buffer = nullptr;
    uintptr_t begin = 0;
    uintptr_t end = 0;

    bool isReadOnly = false;
    bool isForeign = false; ///< The other code owns it.
    std::shared_ptr<void> owner{};
    /// The other code's queue waits for all of our work on it.
    std::atomic<bool> isHandedOver = true;
};

struct Storage {
    ~Storage();

    Device* device = nullptr; ///< Null if the stream could not be made.
    Buffer buffer;            ///< Until the contents are stored, there may be none.
    size_t elementBytes = 0;
    std::string elementName;     ///< As in TypeId.
    std::string elementSpelling; ///< As in TypeId.
    int64_t elementCount = 0;
    Damage damage;

    std::atomic<Contents> contents = Contents::Blank;
    std::atomic<int> handles = 0; ///< Without any, the program can no longer read it.
    fusion::StreamState queue;
    std::shared_ptr<Storage> lender; ///< The owner of a borrowed buffer.
    bool isScratch = false;          ///< The program has never seen it.
    std::unique_ptr<Sharing> sharing;
    std::atomic<bool> hasBeenWritten = false;

    bool sharesMemoryWith(const Storage& other) const;
    /// Throws Failure.
    void requireWritable() const;
    size_t bytes() const { return elementCount * elementBytes; }
    bool concernsQueue() const { return queue.readers > 0 || contents == Contents::Queued; }

    TypeId type() const { return {elementBytes, elementName, elementSpelling}; }
    /// Keeps the size.
    void nameElements(const TypeId& names) {
        elementName = names.name;
        elementSpelling = names.spelling;
    }
    detail::ElementType elementType() const {
        return {elementBytes, elementName.empty() ? nullptr : elementName.c_str(),
                elementSpelling.empty() ? nullptr : elementSpelling.c_str()};
    }
    std::string describeElement() const { return type().describe(); }
};

/// A box within a storage. Dimensions count from x, and those past the rank have extent 1.
struct View {
    std::shared_ptr<Storage> storage;
    int rank = 0;
    Extents first{};
    Extents extents{};
    std::array<int64_t, ir::maxRank> strides{};
    /// If given, a kernel with this output runs at so many positions only.
    std::optional<int32_t> executed{};

    /// Throws Failure.
    static View allocate(Device& device, int rank, const Extents& extents, size_t elementBytes);
    static View withoutMemory(Device& device, int rank, const Extents& extents,
                              size_t elementBytes);
    static View withoutMemory(Device& device, const Shape& shape, const detail::ElementType& type);
    /// A stream of the program's, which gets memory only when it needs some if calls may fuse.
    static View declare(Device& device, const Shape& shape, const detail::ElementType& type);

    int64_t count() const { return codegen::productOf(extents); }
    size_t bytes() const { return count() * storage->elementBytes; }
    int64_t offset() const;
    bool isWhole() const { return count() == storage->elementCount; }
    bool isDense() const;
    bool overlaps(const View& other) const {
        return storage == other.storage
                   ? boxesMeet(other)
                   : storage->sharing && storage->sharesMemoryWith(*other.storage);
    }
    bool boxesMeet(const View& other) const;
    bool operator==(const View&) const = default;
    Shape shape() const;
    /// Throws Failure if the box does not lie inside this one.
    View domain(const Shape& begin, const Shape& end) const;

    /// Throws Failure unless the stream exists.
    void requireStorage() const;
    /// Throws OutOfMemory.
    Buffer takeBuffer() const;
    /// Must come before any use of the memory. An operation prepares what it reads first.
    void prepare(Use use) const;
    /// Must come after a use that replaced the view.
    void noteReplaced() const;

    void copyFromHost(const void* source) const;
    void copyToHost(void* destination) const;
    std::vector<std::byte> contents() const;
    /// Of the same shape and device.
    void copyFrom(const View& source) const;
    /// A dense copy.
    View snapshot() const;
    /// Takes the memory of a whole stream for its own. Only calls that run at once may use it.
    void borrowFrom(const View& whole) const;
    /// The same for a new view, of any type and shape.
    View reshaped(int newRank, const Extents& newExtents, size_t elementBytes) const;
};

Shape shapeOf(int rank, Extents extents);
/// "<3, 4>"
std::string describe(const Shape& shape);

} // namespace brook::runtime

// The elements of a stream, and views of them.
#pragma once

#include "device.h"
#include "failure.h"

#include <brook/core/stream.h>

#include <atomic>

namespace brook::runtime {

using mapping::Extents;

/// The failures that have reached a stream.
class Damage {
public:
    void add(const Failure& failure);
    /// Throws the first failure, as a repeat, if the elements are not to be trusted.
    void requireSound() const;
    /// Every element has a new value. The failures can still be asked for.
    void heal() { isSpoiled_ = false; }

    BRerror takeCode();
    const char* takeLog();

private:
    mutable std::mutex mutex_;
    std::atomic<bool> isSpoiled_ = false;
    BRerror code_ = BR_NO_ERROR;
    std::optional<Failure> cause_;
    std::vector<std::string> log_;
    std::string takenLog_;
};

struct Storage {
    Device* device = nullptr; ///< Null if the stream could not be made.
    Buffer buffer;
    size_t elementBytes = 0;
    std::string elementName; ///< Empty for a struct.
    int64_t elementCount = 0;
    /// New streams read as zeros, but most are overwritten first.
    std::atomic<bool> awaitsZeros = true;
    std::once_flag zeroing;
    Damage damage;
};

/// A box within a storage. Dimensions count from x, and those past the rank have extent 1.
struct View {
    std::shared_ptr<Storage> storage;
    int rank = 0;
    Extents first{};
    Extents extents{};
    std::array<int64_t, ir::maxRank> strides{};

    /// Throws Failure.
    static View allocate(Device& device, int rank, const Extents& extents, size_t elementBytes);
    static View allocate(Device& device, const Shape& shape, const detail::ElementType& type);

    int64_t count() const { return mapping::productOf(extents); }
    int64_t offset() const;
    bool isWhole() const { return count() == storage->elementCount; }
    bool isDense() const;
    bool overlaps(const View& other) const;
    bool operator==(const View&) const = default;
    Shape shape() const;
    /// Throws Failure if the box does not lie inside this one.
    View domain(const Shape& begin, const Shape& end) const;

    /// Throws Failure unless the stream exists.
    void requireStorage() const;
    /// Must come before any use of the memory. `isReplaced` says that the use writes every element
    /// of the view and reads none.
    void prepare(bool isReplaced) const;
    /// Must come after a use that replaced the view.
    void noteReplaced() const;

    void copyFromHost(const void* source) const;
    void copyToHost(void* destination) const;
    /// Of the same shape and device.
    void copyFrom(const View& source) const;
    /// A dense copy.
    View snapshot() const;
};

/// "<3, 4>"
std::string describe(const Shape& shape);

} // namespace brook::runtime

/// What the copies of a brook::stream share.
class brook::detail::StreamHandle {
public:
    runtime::View view;
    std::atomic<size_t> references = 1;

    /// Null for a stream that was never given a shape.
    static const runtime::View* viewOf(const stream& given) {
        return given.handle_ ? &given.handle_->view : nullptr;
    }
    static stream streamOf(runtime::View view);
};

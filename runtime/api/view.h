// A whole stream or a domain of one, and the ways to its memory.
#pragma once

#include "api/stream_cell.h"

#include <optional>

namespace brook::runtime {

/// Its functions throw Failure.
struct View : Box {
    std::shared_ptr<StreamCell> cell;
    /// If given, a kernel with this output runs at so many positions only.
    std::optional<int32_t> executed{};

    static View withoutMemory(Device& device, int rank, const Extents& extents, const TypeId& type);
    static View withoutMemory(Device& device, const Shape& shape, const detail::ElementType& type);
    /// A stream of the program's. Where calls may fuse, it gets memory only when it needs some.
    static View declare(Device& device, const Shape& shape, const detail::ElementType& type);
    /// A temporary of the runtime's or the library's, which reads as zeros. Its calls run at once.
    static View scratch(Device& device, int rank, const Extents& extents, const TypeId& type);

    Device& device() const { return *cell->device; }
    TypeId type() const { return cell->type(); }
    size_t bytes() const { return count() * cell->elementBytes; }
    bool isWhole() const { return cell->isWhole(*this); }
    bool overlaps(const View& other) const {
        return cell == other.cell ? meets(other)
                                  : cell->sharing && cell->sharesMemoryWith(*other.cell);
    }
    bool operator==(const View&) const = default;

    View domain(const Shape& begin, const Shape& end) const { return {part(begin, end), cell}; }
    /// That the stream could be made, and that its device still works. Every use starts with this.
    void requireDevice() const;

    // Both give the memory of the whole stream, with its values in it.
    Memory memoryToRead() const {
        cell->noteUse();
        return cell->graph->read(*cell, *this);
    }
    Memory memoryToChange() const;
    /// Spares a temporary the zeroing, if none of its elements is read before it is written.
    void leaveUndefined() const;

    void copyFromHost(const void* source) const;
    void copyToHost(void* destination) const;
    std::vector<std::byte> contents() const;
    /// Of the same shape, on any device. The two may overlap.
    void copyFrom(const View& source) const;
    /// A dense temporary with the same values. `label` names the copy in the profile.
    View snapshot(const std::function<observe::Label()>& label = {}) const;
    /// The memory of a whole stream, in any type and shape. It lasts until that stream is written.
    View alias(int newRank, const Extents& newExtents, const TypeId& newType) const;
};

/// A write of every element of a view, which reads none. Until `commit`, the stream keeps its value
/// for whatever else reads it.
class Replacement {
public:
    /// With `keepsOld`, the view must be whole, and its present memory is left as it is.
    explicit Replacement(const View& view, bool keepsOld = false);

    /// Of the whole stream.
    Memory memory() const { return memory_; }
    void commit() {
        if (isWhole_) cell_.graph->replace(cell_, room_);
    }

private:
    StreamCell& cell_;
    bool isWhole_;
    Buffer room_;
    Memory memory_ = nullptr;
};

} // namespace brook::runtime

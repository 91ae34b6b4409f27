// A stream as the program declares it: a cell of the graph, with a device and a type.
#pragma once

#include "api/element_types.h"
#include "graph/graph.h"

#include <brook/core/element.h>

namespace brook::runtime {

class SharedScope;

/// Of memory that other code can reach.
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
    Buffer own{};                     ///< Unless it is foreign. The cell's value only borrows it.
    std::shared_ptr<void> exposure{}; ///< From `Device::expose`, while the cell is pinned.
    std::atomic<const SharedScope*> scope = nullptr; ///< The one that has unpinned the cell.
};

class StreamCell : public graph::Cell {
public:
    StreamCell(Device& device, const TypeId& type, int64_t elementCount);
    /// One that could not be made, and only carries that failure.
    StreamCell() : Cell(0, 0) {}
    ~StreamCell();

    Device* const device = nullptr;
    graph::Graph* const graph = nullptr;
    std::shared_ptr<StreamCell> lender; ///< If this is an alias, the owner of its memory.
    bool isScratch = false;             ///< The program has never seen it.
    std::unique_ptr<Sharing> sharing;
    std::atomic<bool> hasBeenWritten = false;

    TypeId type() const { return {elementBytes, elementName_, elementSpelling_}; }
    /// Its texts last as long as the cell.
    detail::ElementType elementType() const;

    /// Makes its value the bytes in `memory`, which something else owns.
    void borrow(Memory memory);
    /// Waits for our work on foreign memory, which its owner may then reuse. Throws Failure.
    void returnToOwner() const;
    bool sharesMemoryWith(const StreamCell& other) const;
    /// Throws Failure.
    void requireWritable() const;
    /// Must come before work on its memory is given to the device.
    void noteUse() const {
        if (sharing) sharing->isHandedOver = false;
    }

private:
    std::string elementName_;
    std::string elementSpelling_;
};

} // namespace brook::runtime

#include "device/opencl/paged_memory.h"

#include "base/failure.h"
#include "codegen/gpu/page_tables.h"

#include <algorithm>
#include <map>

namespace brook::runtime::opencl {

/// A buffer cannot grow, so new pages make it move. Once it holds values, that waits for its next
/// use, since more pages often follow. It moves through the host, so that the device never needs
/// room for it twice.
class PagedMemory final : public SparseMemory {
public:
    PagedMemory(PagedMemories& owner, size_t bytes)
        : owner_(owner), device_(owner.device_), isCommitted_(pagesFor(bytes)) {
        const std::lock_guard lock(owner.mutex_);
        owner.all_.insert(this);
        ++owner.count_;
    }
    PagedMemory(const PagedMemory&) = delete;
    ~PagedMemory() override {
        release();
        const std::lock_guard lock(owner_.mutex_);
        owner_.all_.erase(this);
        --owner_.count_;
    }

    Memory memory() const override { return const_cast<PagedMemory*>(this); }

    void commit(size_t offset, size_t bytes) override {
        const std::vector<bool> before = isCommitted_;
        for (size_t page = offset / pageBytes; page < pagesFor(offset + bytes); ++page)
            isCommitted_.at(page) = true;
        isStale_ = true;
        try {
            if (!isUsed_) layOut();
        } catch (const Failure&) {
            isCommitted_ = before;
            throw;
        }
    }

    PagedMemories::Placed place() {
        if (isStale_) layOut();
        isUsed_ = true;
        return {buffer_, isPaged_};
    }

    Rows place(Rows rows, size_t bytes) {
        rows.memory = place().buffer;
        rows.offset = placeOf(rows.offset, bytes);
        return rows;
    }

private:
    static constexpr size_t pageBytes = size_t{1} << gpu::pageBits;

    /// Committed pages with none missing between them, in bytes.
    struct Run {
        size_t bytes = 0;
        size_t place = 0; ///< In the buffer.
    };

    static size_t pagesFor(size_t bytes) { return (bytes + pageBytes - 1) / pageBytes; }

    size_t placeOf(size_t offset, size_t bytes) const {
        const auto after = runs_.upper_bound(offset);
        const auto run = after == runs_.begin() ? runs_.end() : std::prev(after);
        if (run == runs_.end() || run->first + run->second.bytes < offset + bytes)
            throw ir::InternalError("a copy reaches pages that have no memory");
        return run->second.place + offset - run->first;
    }

    void release() {
        if (buffer_) device_.release(std::exchange(buffer_, nullptr), bufferBytes_);
        runs_.clear();
    }

    /// If it fails, the values stay on the host until it is tried again.
    void layOut() {
        if (isUsed_ && buffer_ && saved_.empty()) save();
        release();
        isPaged_ = std::ranges::count(isCommitted_, false) > 0;
        // One spare page follows the table, and stands for all that have no memory.
        const size_t spare = pagesFor(isCommitted_.size() * sizeof(int32_t));
        size_t next = isPaged_ ? spare + 1 : 0;
        std::vector<int32_t> table;
        for (size_t page = 0; page < isCommitted_.size(); ++page) {
            table.push_back(static_cast<int32_t>((isCommitted_[page] ? next : spare) - page));
            if (!isCommitted_[page]) continue;
            if (page == 0 || !isCommitted_[page - 1])
                runs_[page * pageBytes] = {0, next * pageBytes};
            runs_.rbegin()->second.bytes += pageBytes;
            ++next;
        }
        bufferBytes_ = next * pageBytes;
        buffer_ = device_.pool().withRoom([&] { return device_.allocate(bufferBytes_); });
        if (isPaged_)
            device_.copy({buffer_}, onHost(table.data()), std::span(table).size_bytes(), 1);
        for (auto& [offset, values] : saved_)
            device_.copy({buffer_, placeOf(offset, values.size())}, onHost(values.data()),
                         values.size(), 1);
        saved_.clear();
        isStale_ = false;
    }

    void save() {
        std::map<size_t, std::vector<std::byte>> all;
        for (const auto& [offset, run] : runs_) {
            all[offset].resize(run.bytes);
            device_.copy(onHost(all[offset].data()), {buffer_, run.place}, run.bytes, 1);
        }
        saved_ = std::move(all);
    }

    static Rows onHost(void* memory) { return {.memory = memory, .isOnHost = true}; }

    PagedMemories& owner_;
    Device& device_;
    std::vector<bool> isCommitted_; ///< By page.
    bool isStale_ = true;           ///< The buffer lacks some of those.
    bool isUsed_ = false;
    Memory buffer_ = nullptr;
    size_t bufferBytes_ = 0;
    bool isPaged_ = true;
    // By offset.
    std::map<size_t, Run> runs_;
    std::map<size_t, std::vector<std::byte>> saved_;
};

std::unique_ptr<SparseMemory> PagedMemories::reserve(size_t bytes) {
    return std::make_unique<PagedMemory>(*this, bytes);
}

PagedMemory* PagedMemories::find(Memory memory) {
    if (isEmpty()) return nullptr;
    const std::lock_guard lock(mutex_);
    return all_.contains(memory) ? static_cast<PagedMemory*>(memory) : nullptr;
}

PagedMemories::Placed PagedMemories::place(Memory memory) {
    PagedMemory* paged = find(memory);
    return paged ? paged->place() : Placed{memory};
}

Rows PagedMemories::place(Rows rows, size_t bytes) {
    PagedMemory* paged = rows.isOnHost ? nullptr : find(rows.memory);
    return paged ? paged->place(rows, bytes) : rows;
}

} // namespace brook::runtime::opencl

#include "api/shared_scope.h"

#include <algorithm>

namespace brook::runtime {
namespace {

thread_local SharedScope* openScope = nullptr;

} // namespace

SharedScope* SharedScope::ofThread() { return openScope; }

void SharedScope::open() {
    if (!openScope) openScope = new SharedScope;
    ++openScope->depth_;
}

void SharedScope::close() {
    if (!openScope || --openScope->depth_ > 0) return;
    const std::unique_ptr<SharedScope> scope(std::exchange(openScope, nullptr));
    scope->releaseIf([](const std::shared_ptr<StreamCell>& /*cell*/) { return true; });
}

template <typename IsWanted> void SharedScope::releaseIf(const IsWanted& isWanted) {
    std::optional<Failure> first;
    for (size_t index = cells_.size(); index-- > 0;) {
        if (!isWanted(cells_[index])) continue;
        const std::shared_ptr<StreamCell> cell = std::move(cells_[index]);
        cells_.erase(cells_.begin() + static_cast<ptrdiff_t>(index));
        try {
            cell->device->requireAlive();
            Memory home = cell->home;
            cell->graph->pinAgain(*cell);
            cell->sharing->exposure = cell->device->expose(home);
        } catch (const Failure&) {
            const Failure failure = recordFailure("ending a FusionScope", BR_ERROR_KERNEL);
            cell->error.add(failure);
            if (!first) first = failure;
        }
        cell->sharing->scope = nullptr;
    }
    if (first) throw Failure(*first);
}

bool SharedScope::admit(std::span<const std::shared_ptr<StreamCell>> cells) {
    for (const auto& cell : cells)
        for (const auto& other : cells)
            if (cell != other && cell->sharesMemoryWith(*other)) return false;
    // A loop may wrap new memory in every iteration.
    constexpr size_t mostKept = 64;
    if (cells_.size() >= mostKept)
        releaseIf([](const std::shared_ptr<StreamCell>& each) { return each.use_count() == 1; });
    cells_.reserve(cells_.size() + cells.size());
    for (const auto& cell : cells) {
        const SharedScope* holder = nullptr;
        if (cell->sharing->scope.compare_exchange_strong(holder, this)) {
            cells_.push_back(cell);
            cell->graph->unpin(*cell);
            cell->sharing->exposure = nullptr;
        } else if (holder != this) {
            return false;
        }
        cell->noteUse();
    }
    return true;
}

void SharedScope::release(const StreamCell& cell) {
    releaseIf([&](const std::shared_ptr<StreamCell>& each) { return each.get() == &cell; });
}

void SharedScope::releaseAliasesOf(const StreamCell& cell) {
    releaseIf([&](const std::shared_ptr<StreamCell>& each) {
        return each.get() != &cell && each->sharesMemoryWith(cell);
    });
}

} // namespace brook::runtime

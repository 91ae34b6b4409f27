#include "fuse_block.h"

#include <utility>

namespace brook::python {
namespace {

thread_local FuseBlock* openBlock = nullptr;

/// Whether it is a temporary of the program's, which has gone out of use.
bool isForgotten(const Wrapping& wrapping) {
    return wrapping.isOwn && Py_REFCNT(wrapping.array.ptr()) == 1 &&
           nb::cast<bool>(wrapping.library->adapter.attr("has_no_views")(wrapping.array));
}

} // namespace

FuseBlock* FuseBlock::ofThread() { return openBlock; }

void FuseBlock::enter() {
    if (!openBlock) openBlock = new FuseBlock;
    ++openBlock->depth_;
}

void FuseBlock::leave() {
    if (!openBlock || --openBlock->depth_ > 0) return;
    std::unique_ptr<FuseBlock>(std::exchange(openBlock, nullptr))->runCalls();
}

void FuseBlock::settle() {
    if (!openBlock || openBlock->wrappings_.empty()) return;
    const int depth = openBlock->depth_;
    const auto reopen = [&] {
        enter();
        openBlock->depth_ = depth;
    };
    openBlock->depth_ = 1;
    try {
        leave();
    } catch (...) {
        reopen();
        throw;
    }
    reopen();
}

void FuseBlock::keep(const std::vector<Wrapping>& wrappings, const std::vector<Queue>& queues) {
    for (const Wrapping& each : wrappings) {
        if (std::ranges::count(wrappings_, each.elements, &Wrapping::elements) > 0) continue;
        wrappings_.push_back(each);
        if (each.isOwn) ownBytes_ += each.stream.stream.size() * each.stream.type->size;
    }
    for (const Queue& queue : queues)
        if (std::ranges::count(queues_, queue) == 0) queues_.push_back(queue);
}

bool FuseBlock::isFull() const {
    // Twice as many arrays as a chain of calls can have, or memory that a small GPU would miss.
    constexpr size_t mostArrays = 48;
    constexpr size_t mostBytes = size_t{4} << 30;
    return wrappings_.size() >= mostArrays || ownBytes_ >= mostBytes;
}

void FuseBlock::runCalls() {
    std::vector<const brook_stream*> forgotten;
    for (const Wrapping& each : wrappings_)
        if (isForgotten(each)) forgotten.push_back(&each.stream);
    std::string failure;
    {
        const nb::gil_scoped_release released;
        for (const brook_stream* stream : forgotten) binding::abandon(*stream);
        lastError();
        scope_.reset();
        // A queued call's failure lies on its outputs, which no one else could ask.
        const bool hasFailed = lastError() != BR_NO_ERROR;
        for (const Wrapping& each : wrappings_)
            if (failure.empty()) failure = binding::takeFailure(each.stream);
        if (hasFailed && failure.empty()) failure = "a call in brook.fuse() has failed";
        giveBack(wrappings_, queues_);
    }
    if (!failure.empty()) throw RuntimeError(BR_ERROR_KERNEL, failure.c_str());
}

} // namespace brook::python

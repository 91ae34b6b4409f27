#include "graph/queue.h"

#include "graph/block_runner.h"
#include "graph/kernel_runner.h"

#include <algorithm>
#include <set>

namespace brook::runtime::fusion {
namespace {

constexpr int mostDepth = 16;
constexpr size_t mostCalls = 128;

/// Below these, an output stays in the CPU's cache, or a GPU's time is that of launching.
constexpr size_t smallOnCpu = size_t{1} << 20;
constexpr size_t smallOnGpu = size_t{4} << 20;
/// Below this, a stencil on the CPU gains more from its tiles than from fusing.
constexpr size_t smallForTiles = size_t{8} << 20;

// Queueing a small call in vain costs a share of its time. A kernel that keeps running alone is
// tried again only in the first calls of each round, as are all others, so that chains can form.
constexpr unsigned mostTimesAlone = 8;
constexpr unsigned callsInRound = 2048;
constexpr unsigned trialsInRound = 64;

/// Values that only queued calls can reach may take twice the memory that is saved, and this.
constexpr size_t spareBytes = size_t{1} << 20;

/// Prints a line of explanation, unless it has been printed before.
void explain(const std::string& line) {
    constexpr size_t mostRemembered = 4096;
    static std::mutex mutex;
    static auto& told = *new std::set<std::string>;
    const std::lock_guard lock(mutex);
    if (told.size() == mostRemembered) told.clear();
    if (told.insert(line).second) std::fprintf(stderr, "brook: fusion: %s\n", line.c_str());
}

void explainAlone(const LoadedKernel& kernel, const char* why) {
    if (fusionOptions().explains) explain(concat(kernel.ir.name, " is not held back: ", why));
}

void explainStored(const QueuedCall& call, const QueuedCall& reader, const char* why) {
    if (fusionOptions().explains)
        explain(
            concat(call.kernel.ir.name, " is stored before ", reader.kernel.ir.name, ": ", why));
}

/// Of a queued stream. Its call is not tried again merely to tell of the failure a second time.
bool hasFailed(const Storage& output) {
    return output.queue.producer->isSetAside && output.damage.concernsPresentValues();
}

template <typename Predicate>
Storage* findOutput(const QueuedCalls& calls, const Predicate& isWanted) {
    for (const QueuedCall& call : calls)
        for (const Binding& binding : call.bindings)
            if (Storage* output = binding.written.storage.get();
                output && output->queue.producer == &call && output->handles > 0 &&
                isWanted(*output))
                return output;
    return nullptr;
}

} // namespace

/// Puts a call in the queue, which drops it again unless it has been given outputs.
class Queue::Arrival {
public:
    Arrival(Queue& queue, const Call& given, const View& positions)
        : call(queue.calls_.emplace_back(given, positions, queue.callCount_++, &queue.memory_)),
          queue_(queue) {}
    ~Arrival() {
        if (call.kernel.traits.isReduction)
            call.bindings[call.kernel.ir.resultParameter()].written.storage.reset();
        call.isArriving = false;
        queue_.dropDeadCalls();
    }

    QueuedCall& call;

private:
    Queue& queue_;
};

const char* Queue::whyNotHeld(const Call& call, const Space& space) {
    Profile& profile = call.kernel().profile;
    const int64_t positions = codegen::productOf(space.extents);
    const bool isOnCpu = device_.fusionMethod() == FusionMethod::SmallBlocks;
    const View* output = call.view(std::max(call.first(ir::ParameterKind::Output), 0));
    if (output && output->storage->bytes() < (isOnCpu ? smallOnCpu : smallOnGpu) &&
        !fusionOptions().isForced) {
        if (isOnCpu) return "its streams are small enough for the cache";
        const unsigned number = smallCalls_;
        smallCalls_.store(number + 1, std::memory_order_relaxed);
        if (profile.timesAlone >= mostTimesAlone && number % callsInRound >= trialsInRound)
            return "it is small, and its last calls ran alone";
    }
    if (const char* why = profile.costs().whyAlone) return why;
    if (isOnCpu && profile.costs().transposes) return "a transpose needs blocks of its own";
    if (isOnCpu && profile.costs().hasTiles && output->storage->bytes() < smallForTiles &&
        !fusionOptions().isForced)
        return "its tiles are faster while its streams fit the cache";
    if (!space.isWhole() || positions == 0) return "it leaves positions out";
    for (int index = 0; index < call.parameterCount(); ++index) {
        const View* view = call.view(index);
        if (!view) continue;
        if (view->storage->sharing) return "other code can reach one of its streams";
        if (call.parameter(index).isWritten() && !view->isWhole()) return "it writes to a domain";
        // A change to such an input would have to copy all of it first.
        if (view->storage->elementCount / 4 > positions + 1024 &&
            view->storage->contents != Contents::Queued)
            return "an input is much larger than its output";
    }
    return nullptr;
}

bool Queue::hold(Call& call, const Space& space) {
    if (!isOn() || operationDepth != depthOfHeldCalls) return false;
    if (const char* why = whyNotHeld(call, space)) {
        explainAlone(call.kernel(), why);
        return false;
    }
    // Both throw what the call would if it ran now.
    call.requireElements();
    call.kernel().codeOn(device_);

    const std::lock_guard lock(mutex_);
    if (!makeRoom()) {
        explainAlone(call.kernel(), "the queue is full of calls that could not run");
        return false;
    }
    const Arrival arrival(*this, call, *call.view(call.first(ir::ParameterKind::Output)));
    for (int index = 0; index < call.parameterCount(); ++index) {
        if (!call.parameter(index).isWritten()) continue;
        runIfUnread(*call.view(index)->storage);
        storeIfState(arrival.call, *call.view(index)->storage);
    }
    storeInputsOf(arrival.call);
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).isWritten()) takeOutput(arrival.call, index, *call.view(index));
    return true;
}

bool Queue::makeRoom() {
    while (calls_.size() >= mostCalls) {
        const auto oldest = std::ranges::find(calls_, false, &QueuedCall::isSetAside);
        if (oldest == calls_.end()) return false;
        if (oldest->hasRun)
            advanceIfMemoryAllows(*oldest);
        else
            advanceAside(*oldest);
    }
    return true;
}

// Dropping such a call would change no result, but a loop that times it would measure nothing.
void Queue::runIfUnread(const Storage& overwritten) {
    const auto isRead = [](const Binding& each) {
        return each.written.storage && each.written.storage->queue.readers > 0;
    };
    while (QueuedCall* call = overwritten.queue.producer) {
        if (call->hasRun || call->isSetAside || std::ranges::any_of(call->bindings, isRead)) return;
        advanceAside(*call);
    }
}

// A stream that sat out a pass and is now updated in place is the state of a loop. To go on
// queueing its updates would keep the other streams of every turn alive.
void Queue::storeIfState(const QueuedCall& update, Storage& output) {
    const QueuedCall* producer = output.queue.producer;
    if (!producer || producer->number + 1 >= callsAtLastPass_ || !update.reads(output)) return;
    explainStored(*producer, update, "it is updated in every turn of a loop");
    store(output);
}

/// Those that it is sure to need in memory.
void Queue::storeInputsOf(QueuedCall& call) {
    const bool isMap = !call.kernel.traits.isReduction;
    for (int index = 0; index < call.parameterCount(); ++index) {
        const Binding& binding = call.bindings[index];
        if (const QueuedCall* producer = binding.producer()) {
            const char* why = isMap && producer->depth >= mostDepth
                                  ? "the chain is too long"
                                  : whyNotJoined(call, index, device_.fusionMethod());
            if (!why) continue;
            explainStored(*producer, call, why);
        }
        if (binding.read.storage) binding.read.prepare(Use::Read);
    }
    for (const Binding& binding : call.bindings)
        if (binding.producer()) call.depth = std::max(call.depth, binding.producer()->depth + 1);
}

void Queue::takeOutput(QueuedCall& call, int parameter, const View& view) {
    Storage& storage = *view.storage;
    // A stream that is updated from its own stored values is a state, and no temporary.
    const StreamState& old = storage.queue;
    const bool wasKept = !old.producer || old.producer->bindings[old.parameter].isKept;

    call.bindings[parameter].isKept = call.reads(storage) ? wasKept : old.uses() > 1;

    retire(storage);
    call.bindings[parameter].written = view;
    storage.queue.producer = &call;
    storage.queue.parameter = parameter;
    storage.queue.forgetUses();
    storage.contents = Contents::Queued;
    storage.damage.heal();
}

bool Queue::reduce(Call& call, const codegen::LaunchHeader& header) {
    const int result = call.kernel().ir.resultParameter();
    bool readsQueued = false;
    for (int index = 0; index < call.parameterCount(); ++index) {
        if (!call.view(index)) continue;
        if (call.view(index)->storage->sharing) return false;
        readsQueued |= index != result && call.view(index)->storage->contents == Contents::Queued;
    }
    if (!readsQueued) return false;
    if (const char* why = call.kernel().profile.costs().whyAlone) {
        explainAlone(call.kernel(), why);
        return false;
    }
    call.requireElements();

    const std::lock_guard lock(mutex_);
    const Arrival arrival(*this, call, *call.view(call.largestInput()));
    storeInputsOf(arrival.call);
    // The result keeps its old values for as long as can be, in case this fails.
    while (QueuedCall* first = obstacleTo(arrival.call)) advance(*first);
    call.view(result)->prepare(Use::Replace);
    arrival.call.bindings[result].written = *call.view(result);
    while (QueuedCall* first = obstacleTo(arrival.call)) advance(*first);

    pass_.header = single_.header = header;
    const Outcome outcome = runTogether();
    if (outcome == Outcome::NotYet) runOneByOne();
    return outcome != Outcome::Never;
}

void Queue::store(Storage& storage) {
    while (storage.queue.producer) advance(*storage.queue.producer);
}

QueuedCall* Queue::obstacleTo(QueuedCall& call) {
    pass_.root = &call;
    const std::optional<Obstacle> obstacle = planPass(pass_, calls_, device_);
    if (obstacle) explainStored(*obstacle->call, call, obstacle->why);
    return obstacle ? obstacle->call : nullptr;
}

void Queue::advance(QueuedCall& call) {
    for (QueuedCall* next = &call; next;) next = obstacleTo(*next);
    // It keeps this mark if it fails. Otherwise all of its outputs are stored, and it leaves.
    pass_.root->isSetAside = true;
    Outcome outcome = Outcome::Never;
    try {
        outcome = runTogether();
    } catch (const OutOfMemory&) {
        releaseUnfilledBuffers();
        if (std::ranges::none_of(pass_.members, &Member::isSibling)) throw;
        // The root may fit without its siblings.
        for (const Member& member : pass_.members) member.call->isSetAside |= member.isSibling;
        return advance(*pass_.root);
    }
    if (outcome != Outcome::Ran) runOneByOne();
    dropDeadCalls();
}

void Queue::releaseUnfilledBuffers() {
    for (const QueuedCall& call : calls_)
        for (const Binding& binding : call.bindings)
            if (Storage* output = binding.written.storage.get();
                output && output->queue.producer == &call)
                output->buffer = {};
}

std::optional<Failure> Queue::advanceAside(QueuedCall& call) try {
    advance(call);
    return std::nullopt;
} catch (const Failure&) {
    return failPass();
}

void Queue::advanceIfMemoryAllows(QueuedCall& call) try {
    advance(call);
} catch (const OutOfMemory&) {
    call.isSetAside = true;
} catch (const Failure&) {
    failPass();
}

Failure Queue::failPass() {
    Failure failure = recordFailure(pass_.root->kernel.label, BR_ERROR_KERNEL);
    std::set<const QueuedCall*> failed{pass_.root};
    const auto readsFailed = [&](const Binding& each) { return failed.contains(each.producer()); };
    for (QueuedCall& call : calls_) {
        if (&call != pass_.root &&
            (call.isArriving || std::ranges::none_of(call.bindings, readsFailed)))
            continue;
        failed.insert(&call);
        call.isSetAside = true;
        for (const Binding& binding : call.bindings)
            if (binding.written.storage) binding.written.storage->damage.add(failure);
    }
    return failure;
}

Outcome Queue::runTogether() {
    pass_.requireInputs();
    callsAtLastPass_ = callCount_;
    if (pass_.members.size() == 1) return Outcome::NotYet;
    if (!runner_)
        runner_ = device_.fusionMethod() == FusionMethod::OneKernel ? makeKernelRunner(device_)
                                                                    : makeBlockRunner(device_);
    const auto [outcome, why] = runner_->run(pass_);
    if (fusionOptions().explains)
        explain(why ? concat(pass_.name(), " is not fused: ", why)
                    : concat(pass_.name(), " ran as one pass, which left ", pass_.bytesNotStored(),
                             " bytes unstored"));
    if (outcome == Outcome::Ran) pass_.markStored();
    return outcome;
}

void Queue::runOneByOne() {
    for (const Member& member : pass_.members) {
        if (member.isSibling) continue;
        planAlone(single_, *member.call);
        runAlone(single_, device_);
        single_.markStored();
        if (!member.call->isArriving)
            calls_.remove_if([&](const QueuedCall& call) { return &call == member.call; });
    }
}

void Queue::dropDeadCalls() {
    const std::lock_guard lock(mutex_);
    for (auto call = calls_.end(); call != calls_.begin();) {
        if ((--call)->isArriving) continue;
        bool isLive = false;
        for (Binding& binding : call->bindings) {
            Storage* output = binding.written.storage.get();
            if (output && output->handles == 0) {
                output->buffer = {};
                if (output->queue.readers == 0) retire(*output);
            }
            isLive |= binding.written.storage != nullptr;
        }
        if (!isLive) call = calls_.erase(call);
    }
}

void Queue::retire(Storage& storage) {
    StreamState& state = storage.queue;
    std::shared_ptr<Storage> old;
    if (state.readers > 0) {
        old = std::allocate_shared<Storage>(std::pmr::polymorphic_allocator<Storage>(&memory_));
        old->device = &device_;
        old->elementBytes = storage.elementBytes;
        old->elementCount = storage.elementCount;
        old->contents = storage.contents.load();
        old->queue.producer = state.producer;
        old->queue.parameter = state.parameter;
        old->queue.readers = state.readers.exchange(0);
        if (!state.producer) old->buffer = std::move(storage.buffer);
        for (QueuedCall& call : calls_)
            for (Binding& binding : call.bindings)
                if (binding.read.storage.get() == &storage) binding.read.storage = old;
    }
    storage.contents = Contents::Blank;
    // This may be the last owner of the storage.
    if (QueuedCall* producer = std::exchange(state.producer, nullptr))
        producer->bindings[state.parameter].written.storage = std::move(old);
}

void Queue::prepare(const View& view, Use use) {
    Storage& storage = *view.storage;
    const std::lock_guard lock(mutex_);
    limitKeptMemory();
    if (use == Use::Replace)
        runIfUnread(storage);
    else
        store(storage);
    const auto mustMove = [&] { return use != Use::Read && storage.queue.readers > 0; };
    Buffer fresh;
    if (!storage.buffer.memory() || mustMove()) fresh = takeBuffer(view);

    if (use == Use::Change && mustMove())
        device_.duplicate(fresh.memory(), storage.buffer.memory(), storage.bytes());
    const bool isBlank = storage.contents == Contents::Blank;
    if (use == Use::Replace || mustMove()) retire(storage);
    if (!storage.buffer.memory()) storage.buffer = std::move(fresh);
    if (use == Use::Replace) return dropDeadCalls();
    if (isBlank) {
        const observe::Span span = observe::transfer(device_, "zero", storage.bytes());
        device_.zero(storage.buffer.memory(), storage.bytes());
    }
    storage.contents = Contents::Stored;
}

Buffer Queue::takeBuffer(const View& view) {
    for (;;) {
        try {
            return view.takeBuffer();
        } catch (const OutOfMemory&) {
            if (memoryKept().bytes == 0 || !storeOldestOutput()) throw;
        }
    }
}

Queue::KeptMemory Queue::memoryKept() const {
    KeptMemory kept;
    for (const QueuedCall& call : calls_) {
        for (const Binding& binding : call.bindings) {
            const Storage* input = binding.read.storage.get();
            const Storage* output = binding.written.storage.get();
            if (input && !call.isArriving && input->handles == 0 && input->buffer.memory())
                kept.bytes += input->bytes() / input->queue.readers;
            if (output && output->handles > 0 && !output->buffer.memory())
                kept.savedBytes += output->bytes();
        }
    }
    return kept;
}

void Queue::limitKeptMemory() {
    for (;;) {
        const KeptMemory kept = memoryKept();
        if (kept.bytes <= 2 * kept.savedBytes + spareBytes || !storeOldestOutput()) return;
    }
}

bool Queue::storeOldestOutput() {
    const Storage* output =
        findOutput(calls_, [](const Storage& each) { return !each.queue.producer->isSetAside; });
    if (!output) return false;
    if (fusionOptions().explains)
        explain(concat(output->queue.producer->kernel.ir.name,
                       " is stored: queued calls keep too much memory"));
    advanceIfMemoryAllows(*output->queue.producer);
    return true;
}

void Queue::compute(Storage& storage) {
    if (storage.contents != Contents::Queued) return;
    const std::lock_guard lock(mutex_);
    while (storage.queue.producer && !storage.queue.producer->hasRun && !hasFailed(storage))
        advanceAside(*storage.queue.producer);
}

void Queue::storeResults() {
    const std::lock_guard lock(mutex_);
    const auto isUnread = [](const Storage& each) {
        return each.queue.readers == 0 && each.queue.uses() == 0 && !hasFailed(each);
    };
    std::optional<Failure> first;
    while (const Storage* output = findOutput(calls_, isUnread)) {
        const std::optional<Failure> failure = advanceAside(*output->queue.producer);
        if (!first)
            first = failure;
        else if (failure)
            uncollected::merge(first->ids, failure->ids);
    }
    if (first) throw Failure(*first);
}

} // namespace brook::runtime::fusion

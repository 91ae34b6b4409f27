#include "graph/graph.h"

#include "graph/explain.h"
#include "graph/links.h"
#include "graph/planner.h"

#include <map>

namespace brook::runtime::graph {
namespace {

using State = Value::State;

constexpr int mostDepth = 16;

/// Of a pending stream. Its node is not tried again merely to tell of the failure a second time.
bool hasFailed(const Value& output) {
    return output.producer->isSetAside && output.cell->error.concernsPresentValues();
}

/// Points the cell to a new value, of zeros. Gives the old one, which only nodes can now reach.
std::shared_ptr<Value> repoint(Cell& cell) {
    std::shared_ptr<Value> old = std::exchange(cell.value, std::make_shared<Value>(cell));
    old->cell = nullptr;
    return old;
}

/// Whether its memory, if it has any, holds nothing that a node will need.
bool hasSpareMemory(const Value& overwritten) {
    return overwritten.producer ? !overwritten.producer->isRunning : overwritten.readers == 0;
}

/// Running it twice saves writing and reading its output once, and reads its inputs once more.
bool isCheapToRepeat(const Node& node, const Value& output) {
    size_t inputBytes = 0;
    for (const Binding& binding : node.bindings)
        if (binding.read) inputBytes += binding.read->bytes();
    constexpr size_t beyondCaches = size_t{32} << 20;
    return node.stencil && inputBytes <= output.bytes() &&
           (output.bytes() >= beyondCaches || fusionOptions().isForced) &&
           node.stencil->instructions <= costOfByte * static_cast<double>(output.elementBytes);
}

void takeOutput(Node& node, int parameter, Cell& cell) {
    const std::shared_ptr<Value> old = repoint(cell);
    // A stream that is updated from its own stored values is a state, and no temporary.
    const bool wasKept = !old->producer || old->producer->bindings[old->parameter].isKept;
    Binding& binding = node.bindings[parameter];
    binding.isRecomputed = old->uses() == 2 && old->usesInReductions == 2 && !node.reads(*old) &&
                           isCheapToRepeat(node, *old);
    binding.isKept = node.reads(*old) ? wasKept : old->uses() > 1 && !binding.isRecomputed;
    if (hasSpareMemory(*old)) cell.value->buffer = std::move(old->buffer);
    node.produce(parameter, cell.value);
    cell.error.heal();
}

/// A change to such an input, while a node reads it, would have to copy all of it first.
bool hasOversizedInput(Cells cells, const Space& space) {
    return std::ranges::any_of(cells, [&](const Cell* cell) {
        return cell && cell->elementCount / 4 > codegen::productOf(space.extents) + 1024 &&
               !cell->value->producer;
    });
}

} // namespace

/// Adds a call to the graph, which drops it again unless it has been given outputs.
class Graph::Arrival {
public:
    Arrival(Scheduler& scheduler, Lock& lock, const Call& call, Cells cells, int leader)
        : node(add(scheduler, lock, call, cells, leader)), scheduler_(scheduler) {}
    Arrival(const Arrival&) = delete;
    ~Arrival() {
        node.isArriving = false;
        scheduler_.dropDeadNodes();
    }

    Node& node;

private:
    // A copy that another thread is making of an input may lack this thread's last write.
    static Node& add(Scheduler& scheduler, Lock& lock, const Call& call, Cells cells, int leader) {
        while (std::ranges::any_of(cells, [](Cell* cell) { return cell && cell->value->isBusy; }))
            scheduler.wait(lock);
        return scheduler.add(call, cells, *call.box(leader));
    }

    Scheduler& scheduler_;
};

/// Keeps other threads away from a value while the lock is released.
class Graph::Busy {
public:
    Busy(Scheduler& scheduler, Value& value) : scheduler_(scheduler), value_(value) {
        value.isBusy = true;
    }
    Busy(const Busy&) = delete;
    ~Busy() {
        value_.isBusy = false;
        scheduler_.wake();
    }

private:
    Scheduler& scheduler_;
    Value& value_;
};

Graph& Graph::of(Device& device, std::unique_ptr<Executor> executor) {
    static std::mutex mutex;
    static auto& graphs = *new std::map<const Device*, Graph>;
    const std::lock_guard lock(mutex);
    return graphs.try_emplace(&device, device, std::move(executor)).first->second;
}

bool Graph::hold(Call& call, Cells cells, const Space& space) {
    if (!fuses()) return false;
    const auto refuse = [&](const char* why) {
        explainNotHeld(call.kernel(), why);
        return false;
    };
    if (const char* why = admission_.whyNot(call, cells, space)) return refuse(why);
    // Both throw what the call would if it ran now.
    call.requireElements();
    call.kernel().codeOn(device_);

    const analysis::Stencil* stencil = stencilOf(call, cells, space);
    if (const char* why = add(call, cells, space, stencil)) return refuse(why);
    // A call that fuses with nothing is a node only for the sake of planes, and need not wait.
    if (const char* why = call.kernel().profile.costs().whyAlone; why && !stencil) {
        explainNotHeld(call.kernel(), why);
        compute(*cells[call.first(ir::ParameterKind::Output)]);
    }
    return true;
}

bool Graph::holdReduction(Call& call, Cells cells, const codegen::LaunchHeader& blocks) {
    if (!fuses() || !isWorthHolding(call, cells)) return false;
    call.kernel().codeOn(device_); // It throws what the call would if it ran now.
    const Box& input = *call.box(call.largestInput());
    return !add(call, cells, {input.rank, input.extents, {}, input.extents},
                stencilOf(call, blocks), blocks);
}

/// Gives the reason if it cannot.
const char* Graph::add(const Call& call, Cells cells, const Space& space,
                       const analysis::Stencil* stencil,
                       const std::optional<codegen::LaunchHeader>& blocks) {
    Lock lock = scheduler_.lock();
    if (hasOversizedInput(cells, space)) return "an input is much larger than its output";
    if (!scheduler_.makeRoom(lock)) return "the queue is full of calls that could not run";
    const Arrival arrival(scheduler_, lock, call, cells,
                          blocks ? call.largestInput() : call.first(ir::ParameterKind::Output));
    arrival.node.blocks = blocks;
    arrival.node.keepsRows = blocks && mayJoinRows(call, *blocks);
    arrival.node.stencil = stencil;
    for (int index = 0; index < call.parameterCount(); ++index) {
        if (!call.parameter(index).isWritten()) continue;
        runIfUnread(lock, *cells[index]->value);
        storeIfState(lock, arrival.node, *cells[index]->value);
    }
    storeInputsOf(lock, arrival.node);
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).isWritten()) takeOutput(arrival.node, index, *cells[index]);
    return nullptr;
}

bool Graph::reduce(Call& call, Cells cells, const codegen::LaunchHeader& blocks) {
    const int result = call.kernel().ir.resultParameter();
    bool hasCompany = false;
    for (int index = 0; index < call.parameterCount(); ++index)
        hasCompany |= index != result && cells[index] && cells[index]->isWhole(*call.box(index)) &&
                      cells[index]->value->isInGraph();
    const bool mayRunInPlanes = fuses() && suitsPlanes(call);
    if (!hasCompany && !mayRunInPlanes) return false;
    if (const char* why = call.kernel().profile.costs().whyAlone) {
        explainNotHeld(call.kernel(), why);
        if (!mayRunInPlanes) return false;
    }
    // The caller gives the result to its stream, so here it is a value that nothing names.
    const auto output =
        std::make_shared<Value>(cells[result]->elementBytes, cells[result]->elementCount);
    output->buffer = Buffer::borrowing(call.memory(result));
    const analysis::Stencil* stencil = stencilOf(call, blocks);

    Lock lock = scheduler_.lock();
    const Arrival arrival(scheduler_, lock, call, cells, call.largestInput());
    arrival.node.blocks = blocks;
    arrival.node.stencil = stencil;
    arrival.node.produce(result, output);
    storeInputsOf(lock, arrival.node);
    while (!arrival.node.hasRun) scheduler_.advance(lock, arrival.node, Need::Now);
    return true;
}

// Dropping such a node would change no result, but a loop that times it would measure nothing.
void Graph::runIfUnread(Lock& lock, const Value& overwritten) {
    const auto isRead = [](const Binding& each) {
        return each.written && each.written->readers > 0;
    };
    while (Node* node = overwritten.producer) {
        if (node->hasRun || node->isRunning || node->isSetAside ||
            std::ranges::any_of(node->bindings, isRead))
            return;
        scheduler_.advance(lock, *node, Need::Later);
    }
}

// A stream that sat out a launch and is now updated in place is the state of a loop. To go on
// holding its updates would keep the other streams of every iteration alive.
void Graph::storeIfState(Lock& lock, const Node& update, const Value& output) {
    if (!output.producer || !scheduler_.hasSatOut(*output.producer) || !update.reads(output))
        return;
    explainStored(*output.producer, &update, "it is updated in every iteration of a loop");
    while (output.producer) scheduler_.advance(lock, *output.producer, Need::Now);
}

/// Null if the planner may yet find a group for both.
const char* Graph::whyStoredFirst(const Node& node, int parameter) {
    const Value& input = *node.bindings[parameter].read;
    const Node& producer = *input.producer;
    const FusionMethod method = device_.fusionMethod();
    if (!node.blocks && producer.depth >= mostDepth) return "the chain is too long";
    const char* why = whyNotJoined(node, parameter, method);
    const bool mayKeepRows = (producer.keepsRows || producer.followsReduction) &&
                             !producer.hasRun && node.parameter(parameter).isElementwise() &&
                             !node.whyAlone();
    if (!why || mayKeepRows) return nullptr;
    const bool mayBand = !device_.hasCompiler() && !whyNotBanded(node, parameter);
    if (!mayBand && !(node.stencil && producer.stencil && node.hasShapeOf(producer))) return why;
    if (producer.hasRun) return "its output is used more than once";
    // Reading a step that was skipped takes room for it, and for the step that it follows from.
    if (device_.pool().bytesInUse() + 4 * input.bytes() > device_.memoryBytes() / 4 * 3)
        return "the device has too little memory to spare";
    return mayBand ? nullptr : whyNotTiled(node, parameter, method);
}

/// Those that it is sure to need in memory.
void Graph::storeInputsOf(Lock& lock, Node& node) {
    for (int index = 0; index < node.parameterCount(); ++index) {
        const Binding& binding = node.bindings[index];
        if (const Node* producer = binding.producer()) {
            const char* why = whyStoredFirst(node, index);
            if (!why) continue;
            explainStored(*producer, &node, why);
        }
        if (!binding.read) continue;
        store(lock, *binding.read, binding.box);
        binding.read->noteUse();
    }
    for (int index = 0; index < node.parameterCount(); ++index) {
        const Node* producer = node.bindings[index].producer();
        if (!producer) continue;
        node.depth = std::max(node.depth, producer->depth + 1);
        node.followsReduction |= producer->followsReduction || producer->keepsRows;
        node.followsGather |= producer->followsGather || !node.parameter(index).isElementwise();
    }
}

Memory Graph::prepare(Cell& cell, const Box& box, bool willChange) {
    Lock lock = scheduler_.lock();
    for (;;) {
        const std::shared_ptr<Value> value = cell.value;
        if (value->isBusy)
            scheduler_.wait(lock);
        else if (value->state == State::Planar)
            makeStructs(lock, *value, box);
        else if (value->state != State::Ready)
            store(lock, *value, box);
        else if (!willChange || value->readers == 0)
            return willChange ? useToChange(*value) : use(*value);
        else if (!scheduler_.runReductionOf(lock, *value)) // That costs less than a copy.
            giveReadersCopy(lock, cell, box);
    }
}

void Graph::makeStructs(Lock& lock, Value& value, const Box& box) {
    const Unlocked unlocked(lock);
    interleave(value, box);
}

/// Afterwards it is in memory, in either layout.
void Graph::store(Lock& lock, Value& value, const Box& box) {
    if (!value.isStored()) scheduler_.limitKeptMemory(lock);
    while (!value.isStored()) {
        if (value.isBusy)
            scheduler_.wait(lock);
        else if (value.producer)
            scheduler_.advance(lock, *value.producer, Need::Now);
        else
            fillWithZeros(lock, value, box);
    }
}

void Graph::fillWithZeros(Lock& lock, Value& value, const Box& box) {
    const Busy busy(scheduler_, value);
    if (!value.buffer.memory()) value.buffer = allocate(lock, value, box);
    {
        const Unlocked unlocked(lock);
        const observe::Span span = observe::transfer(device_, "zero", value.bytes());
        device_.zero(value.buffer.memory(), value.bytes());
    }
    value.state = State::Ready;
}

void Graph::giveReadersCopy(Lock& lock, Cell& cell, const Box& box) {
    const std::shared_ptr<Value> old = cell.value;
    Value& value = *old;
    const Busy busy(scheduler_, value);
    // Both may run the readers, which then need no copy.
    scheduler_.limitKeptMemory(lock);
    Buffer copy = value.readers > 0 ? allocate(lock, value, box) : Buffer();
    if (value.readers == 0) return;
    {
        const Unlocked unlocked(lock);
        device_.duplicate(copy.memory(), value.buffer.memory(), value.bytes());
    }
    while (scheduler_.isBeingRead(value)) scheduler_.wait(lock);
    repoint(cell);
    cell.value->buffer = std::exchange(value.buffer, std::move(copy));
    cell.value->state = State::Ready;
}

Buffer Graph::allocate(Lock& lock, const Value& value, const Box& box) {
    for (;;) {
        try {
            const Unlocked unlocked(lock);
            return takeBuffer(device_, value, box);
        } catch (const OutOfMemory&) {
            if (!scheduler_.freeKeptMemory(lock)) throw;
        }
    }
}

Buffer Graph::findRoom(Cell& cell, const Box& box) {
    Lock lock = scheduler_.lock();
    Value& value = *cell.value;
    scheduler_.limitKeptMemory(lock);
    while (scheduler_.runReductionOf(lock, value)) continue;
    runIfUnread(lock, value);
    if (!hasSpareMemory(value) || !value.buffer.memory()) return allocate(lock, value, box);
    return value.producer ? std::move(value.buffer) : Buffer();
}

void Graph::replace(Cell& cell, Buffer& room) {
    if (room.memory() && cell.value->isInGraph()) {
        Lock lock = scheduler_.lock();
        runIfUnread(lock, *cell.value);
        if (cell.value->isInGraph()) repoint(cell);
        scheduler_.dropDeadNodes();
    }
    Value& value = *cell.value;
    if (room.memory()) std::swap(value.buffer, room);
    value.planes.buffer = {};
    value.forgetUses();
    value.state.store(State::Ready, std::memory_order_release);
    cell.error.heal();
}

void Graph::release(Cell& cell) {
    if (!cell.value->isInGraph()) return;
    const Lock lock = scheduler_.lock();
    std::exchange(cell.value, nullptr)->cell = nullptr;
    scheduler_.dropDeadNodes();
}

void Graph::unpin(Cell& cell) {
    const Lock lock = scheduler_.lock();
    cell.home = cell.value->buffer.memory();
    cell.isPinned = false;
}

void Graph::pinAgain(Cell& cell) {
    Lock lock = scheduler_.lock();
    scheduler_.detachFromSharedMemory(lock);
    const std::shared_ptr<Value> last = repoint(cell);
    Memory home = std::exchange(cell.home, nullptr);
    Memory found = last->state == State::Ready ? last->buffer.memory() : home;
    cell.value->buffer = Buffer::borrowing(home);
    cell.value->state = State::Ready;
    cell.isPinned = true;
    // Only nodes whose launch has failed are left to read it.
    scheduler_.failValuesIn(home);
    scheduler_.dropDeadNodes();
    lock.unlock();
    if (found != home) device_.duplicate(home, found, cell.bytes());
}

State Graph::stateOf(const Cell& cell) {
    const Lock lock = scheduler_.lock();
    return cell.value->state;
}

void Graph::storeIfPending(Cell& cell, const Box& box) {
    Lock lock = scheduler_.lock();
    const std::shared_ptr<Value> value = cell.value;
    if (value->state != State::Pending) return;
    store(lock, *value, box);
    value->noteUse();
}

void Graph::compute(Cell& cell) {
    Lock lock = scheduler_.lock();
    const std::shared_ptr<Value> value = cell.value;
    while (value->producer && !value->producer->hasRun && !hasFailed(*value))
        scheduler_.advance(lock, *value->producer, Need::Later);
}

void Graph::startAll() {
    device_.requireAlive();
    Lock lock = scheduler_.lock();
    const auto isUnread = [](const Value& each) {
        return each.readers == 0 && each.uses() == 0 && !hasFailed(each);
    };
    std::optional<Failure> first;
    while (const Value* output = scheduler_.findOutput(isUnread)) {
        const std::optional<Failure> failure =
            scheduler_.advance(lock, *output->producer, Need::Later);
        if (!first)
            first = failure;
        else if (failure)
            uncollected::merge(first->ids, failure->ids);
    }
    if (first) throw Failure(*first);
}

void Graph::finish() {
    startAll();
    device_.finish();
}

} // namespace brook::runtime::graph

#include "base/threads/stacks.h"

#include "base/failure.h"
#include "codegen/common/arguments.h"

#include <bit>
#include <mutex>
#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

namespace brook::runtime {
namespace {

/// The guard area's size, which is a whole number of pages on any system.
constexpr size_t guardBytes = size_t{64} << 10;

/// This record lies just above the stack that it describes, so that a worker needs no heap.
struct SpareStack {
    size_t bytes = 0;
    SpareStack* next = nullptr;
    ucontext_t caller{};
    ucontext_t callee{};

    char* low() { return reinterpret_cast<char*>(this) - bytes; }
    static size_t mappedBytes(size_t bytes) { return guardBytes + bytes + sizeof(SpareStack); }
};

SpareStack* mapStack(size_t bytes) {
    void* memory = mmap(nullptr, SpareStack::mappedBytes(bytes), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    mprotect(memory, guardBytes, PROT_NONE);
    return new (static_cast<char*>(memory) + guardBytes + bytes) SpareStack{bytes};
}

// Stacks are kept, since touching fresh pages takes longer than most kernels.
std::mutex idleStacksMutex;
SpareStack* idleStacks = nullptr;

SpareStack* takeStack(size_t bytes) {
    const std::lock_guard lock(idleStacksMutex);
    if (SpareStack* stack = idleStacks) {
        idleStacks = stack->next;
        if (stack->bytes >= bytes) return stack;
        munmap(stack->low() - guardBytes, SpareStack::mappedBytes(stack->bytes));
    }
    return mapStack(codegen::divideRoundingUp(bytes, guardBytes) * guardBytes);
}

void giveBackStack(SpareStack* stack) {
    const std::lock_guard lock(idleStacksMutex);
    stack->next = std::exchange(idleStacks, stack);
}

/// makecontext passes only ints.
void runWorkAt(unsigned high, unsigned low) {
    (*std::bit_cast<const FunctionRef<>*>(uintptr_t{high} << 32 | low))();
}

/// A function of its own, because compilers treat the context calls as they do setjmp.
[[gnu::noinline]] void switchTo(SpareStack* stack, const FunctionRef<>& work) {
    getcontext(&stack->callee);
    stack->callee.uc_stack = {.ss_sp = stack->low(), .ss_flags = 0, .ss_size = stack->bytes};
    stack->callee.uc_link = &stack->caller;
    const auto address = reinterpret_cast<uintptr_t>(&work);
    makecontext(&stack->callee, reinterpret_cast<void (*)()>(runWorkAt), 2,
                static_cast<unsigned>(address >> 32), static_cast<unsigned>(address));
    swapcontext(&stack->caller, &stack->callee);
}

} // namespace

ThreadStack::ThreadStack(pthread_t thread) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(thread, &attributes) != 0) return;
    void* low = nullptr;
    size_t bytes = 0;
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_destroy(&attributes);
    low_ = reinterpret_cast<uintptr_t>(low);
    high_ = low_ + bytes;
}

const ThreadStack& ThreadStack::ofCaller() {
    thread_local const ThreadStack stack(pthread_self());
    return stack;
}

bool runOnSpareStack(size_t bytes, FunctionRef<> work) {
    SpareStack* const stack = takeStack(bytes);
    if (!stack) return false;
    switchTo(stack, work);
    giveBackStack(stack);
    return true;
}

void refuseStack(size_t bytes) {
    throw OutOfMemory(concat("no memory for a stack of ", bytes, " bytes for its local variables"));
}

} // namespace brook::runtime

#include "device/cpu/private_copies.h"

#include "base/failure.h"
#include "device/cpu/tasks.h"
#include "ir/fold.h"

#include <array>
#include <cmath>

namespace brook::runtime {
namespace {

using ir::Join;
using ir::Scalar;

/// Neighbouring values go in runs of this length, which the host's compiler turns into vectors.
constexpr int runLength = 8;

/// One field of several elements.
struct Column {
    char* first;
    size_t stride;
    int64_t count;

    template <typename Type> Type& at(int64_t index) const {
        return *reinterpret_cast<Type*>(first + index * stride);
    }
    template <typename Type> bool hasRunAt(int64_t index) const {
        return stride == sizeof(Type) && index + runLength <= count;
    }
};

template <typename Type> void joinColumns(Join join, const Column& into, const Column& from) {
    const auto forAll = [&](const auto& joined) {
        int64_t index = 0;
        for (; into.hasRunAt<Type>(index); index += runLength) {
            Type own[runLength];
            Type other[runLength];
            std::memcpy(own, &into.at<Type>(index), sizeof own);
            std::memcpy(other, &from.at<Type>(index), sizeof other);
            for (int lane = 0; lane < runLength; ++lane) own[lane] = joined(own[lane], other[lane]);
            std::memcpy(&into.at<Type>(index), own, sizeof own);
        }
        for (; index < into.count; ++index)
            into.at<Type>(index) = joined(into.at<Type>(index), from.at<Type>(index));
    };
    if constexpr (std::is_floating_point_v<Type>) {
        // As in a kernel, NaN loses, and the negative zero is the lower.
        const auto least = [](Type a, Type b) {
            return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
        };
        if (join == Join::Add) return forAll(std::plus());
        if (join == Join::Min) return forAll(least);
        forAll([&](Type a, Type b) { return -least(-a, -b); });
    } else {
        switch (join) {
        case Join::Min: return forAll([](Type a, Type b) { return std::min(a, b); });
        case Join::Max: return forAll([](Type a, Type b) { return std::max(a, b); });
        case Join::And: return forAll(std::bit_and());
        case Join::Or: return forAll(std::bit_or());
        case Join::Xor: return forAll(std::bit_xor());
        default: return forAll(std::plus<std::make_unsigned_t<Type>>());
        }
    }
}

void joinColumns(Scalar type, Join join, const Column& into, const Column& from) {
    switch (type) {
    case Scalar::I32: return joinColumns<int32_t>(join, into, from);
    case Scalar::U32: return joinColumns<uint32_t>(join, into, from);
    case Scalar::I64: return joinColumns<int64_t>(join, into, from);
    case Scalar::U64: return joinColumns<uint64_t>(join, into, from);
    case Scalar::F32: return joinColumns<float>(join, into, from);
    default: return joinColumns<double>(join, into, from);
    }
}

template <typename Bits> void fillColumn(const Column& column, Bits bits) {
    std::array<Bits, runLength> run{};
    run.fill(bits);
    int64_t index = 0;
    for (; column.hasRunAt<Bits>(index); index += runLength)
        std::memcpy(column.first + index * column.stride, run.data(), sizeof run);
    for (; index < column.count; ++index)
        std::memcpy(column.first + index * column.stride, &bits, sizeof bits);
}

bool isDense(const codegen::StreamView& view) {
    int64_t before = 1;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        if (view.extents[dimension] > 1 && view.strides[dimension] != before) return false;
        before *= view.extents[dimension];
    }
    return view.offset == 0;
}

void emptyFields(const ir::Element& element, std::span<const analysis::Accumulator> fields,
                 void* elements, int64_t count) {
    for (const analysis::Accumulator& each : fields) {
        const ir::Field field = element.fields[each.field];
        const Column column{static_cast<char*>(elements) + field.offset, element.size, count};
        const uint64_t empty = ir::vanishingValueOf(opOf(each.join), field.type).bits;
        sizeOf(field.type) == 4 ? fillColumn(column, static_cast<uint32_t>(empty))
                                : fillColumn(column, empty);
    }
}

void joinFields(const ir::Element& element, std::span<const analysis::Accumulator> fields,
                void* into, void* from, int64_t count) {
    for (const analysis::Accumulator& each : fields) {
        const ir::Field field = element.fields[each.field];
        const auto columnIn = [&](void* memory) {
            return Column{static_cast<char*>(memory) + field.offset, element.size, count};
        };
        joinColumns(field.type, each.join, columnIn(into), columnIn(from));
    }
}

} // namespace

AccumulatedArray::AccumulatedArray(const ir::Kernel& kernel, int parameter)
    : element_(kernel.parameters[parameter].element), fields_(analysis::accumulatorsOf(kernel)) {
    std::erase_if(fields_,
                  [&](const analysis::Accumulator& each) { return each.parameter != parameter; });
}

void AccumulatedArray::empty(void* elements, int64_t count) const {
    emptyFields(element_, fields_, elements, count);
}

void AccumulatedArray::join(void* into, void* from, int64_t count) const {
    joinFields(element_, fields_, into, from, count);
}

PrivateCopies::PrivateCopies(const KernelSource& kernel,
                             std::span<const analysis::Accumulator> accumulators,
                             const codegen::Work& work, std::span<const Memory> buffers,
                             MemoryPool& pool)
    : buffers_(buffers) {
    constexpr size_t mostBytes = size_t{256} << 20;
    const int copyCount = threadCount() - 1;
    for (auto next = accumulators.begin(); next != accumulators.end();) {
        const int parameter = next->parameter;
        const codegen::StreamView view = work.viewAt(kernel.layout.offsetOf(parameter));
        Array array{kernel.layout.bufferOf(parameter), codegen::productOf(view.extents),
                    &kernel.ir.parameters[parameter].element};
        for (; next != accumulators.end() && next->parameter == parameter; ++next)
            array.fields.push_back(*next);
        const auto seldomLocks = [&](const analysis::Accumulator& each) {
            return (each.join == Join::Min || each.join == Join::Max) &&
                   !isFloat(array.element->fields[each.field].type);
        };
        // A locked update costs about as much as emptying and joining four elements. Few updates of
        // an integer's minimum or maximum take the lock.
        const int64_t positions = work.header.positionCount();
        const int64_t affordable = std::ranges::all_of(array.fields, seldomLocks)
                                       ? positions / 16
                                       : 4 * std::min<int64_t>(positions, mostBytes);
        const size_t bytes = array.bytesOfCopy() * copyCount;
        if (array.buffer >= 32 || !isDense(view) || bytes == 0 || bytes > mostBytes ||
            array.count * copyCount > affordable)
            continue;
        try {
            array.copies = pool.take(bytes);
        } catch (const OutOfMemory&) {
            break; // The rest are updated under locks.
        }
        arrays_.push_back(std::move(array));
    }
    if (!arrays_.empty()) buffersOfThreads_.resize(threadCount());
    for (std::vector<Memory>& each : buffersOfThreads_) each.reserve(buffers.size());
}

uint32_t PrivateCopies::bufferBits() const {
    uint32_t bits = 0;
    for (const Array& array : arrays_) bits |= uint32_t{1} << array.buffer;
    return bits;
}

const Memory* PrivateCopies::buffersOf(int thread) {
    if (thread == 0 || arrays_.empty()) return buffers_.data();
    std::vector<Memory>& own = buffersOfThreads_[thread];
    if (!own.empty()) return own.data();
    own.assign(buffers_.begin(), buffers_.end());
    for (const Array& array : arrays_) {
        own[array.buffer] = array.copyOf(thread);
        emptyFields(*array.element, array.fields, array.copyOf(thread), array.count);
    }
    return own.data();
}

void PrivateCopies::join() const {
    for (const Array& array : arrays_) {
        const auto joinPart = [&](int64_t begin, int64_t end, int /*thread*/) {
            const DefaultArithmetic arithmetic;
            for (int thread = 1; thread < threadCount(); ++thread) {
                if (buffersOfThreads_[thread].empty()) continue;
                const int64_t skipped = begin * array.element->size;
                joinFields(*array.element, array.fields,
                           static_cast<char*>(buffers_[array.buffer]) + skipped,
                           array.copyOf(thread) + skipped, end - begin);
            }
        };
        share(true, {array.count, 4 * int64_t{threadCount()}, 64}, joinPart);
    }
}

} // namespace brook::runtime

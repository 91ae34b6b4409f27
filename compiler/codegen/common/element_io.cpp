#include "codegen/common/element_io.h"

#include "ir/float_bits.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace brook::codegen {

using namespace ir;

namespace {

constexpr uint32_t widestAccess = 16;
constexpr uint32_t wordBytes = 4;
/// The scalars of one vector load or store. A large struct takes several, so that its code can be
/// cut into segments.
constexpr size_t longestRun = 32;

/// Field `index` of several elements in a row.
Field fieldAt(const Element& element, size_t index) {
    Field field = element.fields[index % element.fields.size()];
    field.offset += index / element.fields.size() * element.size;
    return field;
}

bool hasPadding(const Element& element) {
    uint32_t bytes = 0;
    for (const Field& field : element.fields) bytes += sizeOf(field.type);
    return bytes != element.size;
}

Value extract(Builder& b, const Values& words, Field field) {
    const Scalar type = memoryTypeOf(field.type);
    const Value low = words[field.offset / wordBytes];
    if (sizeOf(type) < wordBytes)
        return b.convert(b.shr(low, static_cast<int>(field.offset % wordBytes * 8)), type);
    if (sizeOf(type) == wordBytes) return b.bitcast(low, type);
    const Value high = b.shl(b.convert(words[field.offset / wordBytes + 1], Scalar::U64), 32);
    return b.bitcast(b.bitOr(b.convert(low, Scalar::U64), high), type);
}

void insert(Builder& b, Values& words, Field field, Value stored) {
    const Value bits = b.bitcast(stored, unsignedOfSize(sizeOf(field.type)));
    Value& low = words[field.offset / wordBytes];
    low = b.bitOr(
        b.shl(b.convert(bits, Scalar::U32), static_cast<int>(field.offset % wordBytes * 8)), low);
    if (sizeOf(field.type) > wordBytes)
        words[field.offset / wordBytes + 1] = b.convert(b.shr(bits, 32), Scalar::U32);
}

} // namespace

int elementsInWidestAccess(const Element& element) {
    if (element.planeLength > 0)
        return static_cast<int>(std::gcd(widestAccess / wordBytes, element.planeLength));
    return static_cast<int>(widestAccess / std::gcd(widestAccess, element.size));
}

bool ElementIo::movesAsWords(const Element& element, size_t fieldCount) const {
    const size_t bytes = fieldCount / element.fields.size() * element.size;
    if (width_ == AccessWidth::Unlimited || fieldCount % element.fields.size() != 0 ||
        bytes % wordBytes != 0)
        return false;
    return std::ranges::any_of(element.fields, [&](const Field& field) {
        return field.type != element.fields[0].type || sizeOf(field.type) < wordBytes;
    });
}

void ElementIo::forEachWordRun(const Element& element, const Address& address, size_t wordCount,
                               const Access& access) {
    const Element words = packedElement(std::vector(wordCount, Scalar::U32));
    forEachRun(words, address, 0, wordCount, [&](Instruction instruction, std::vector<Scalar> run) {
        instruction.stride = static_cast<int>(element.size);
        access(std::move(instruction), std::move(run));
    });
}

void ElementIo::forEachPlaneRun(
    const Element& element, const Address& address, int count,
    const std::function<void(Instruction, std::vector<size_t>)>& visit) {
    const size_t planes = element.size / wordBytes;
    const int width = std::gcd(count, elementsInWidestAccess(element));
    for (size_t plane = 0; plane < planes; ++plane) {
        const Value row = builder_.add(
            address.row, builder_.i64(static_cast<int64_t>(plane) * element.planeLength));
        for (int first = 0; first < count; first += width) {
            std::vector<size_t> words;
            for (int index = first; index < first + width; ++index)
                words.push_back(index * planes + plane);
            visit({.target = address.buffer,
                   .index = first * int{wordBytes},
                   .stride = wordBytes,
                   .alignment = width * int{wordBytes},
                   .clamped = address.clamped,
                   .operands = {row, address.x}},
                  std::move(words));
        }
    }
}

Values ElementIo::loadPlanes(const Element& element, const Address& address, int count) {
    Values words(count * element.size / wordBytes);
    forEachPlaneRun(element, address, count, [&](Instruction load, const std::vector<size_t>& run) {
        load.op = Op::Load;
        const Values loaded = builder_.emit(std::move(load), std::vector(run.size(), Scalar::U32));
        for (size_t index = 0; index < run.size(); ++index) words[run[index]] = loaded[index];
    });
    return words;
}

void ElementIo::storePlanes(const Element& element, const Address& address, const Values& words) {
    const auto count = static_cast<int>(words.size() * wordBytes / element.size);
    forEachPlaneRun(element, address, count,
                    [&](Instruction store, const std::vector<size_t>& run) {
                        store.op = Op::Store;
                        for (const size_t word : run) store.operands.push_back(words[word]);
                        builder_.emit(std::move(store));
                    });
}

void ElementIo::forEachRun(const Element& element, const Address& address, size_t begin, size_t end,
                           const Access& access) {
    const size_t fieldCount = element.fields.size();
    const size_t elementCount = (end + fieldCount - 1) / fieldCount;
    const size_t baseAlignment = std::gcd(size_t{widestAccess}, elementCount * element.size);
    while (begin < end) {
        const Field first = fieldAt(element, begin);
        const uint32_t size = sizeOf(first.type);
        size_t count = 1;
        while (begin + count < end &&
               fieldAt(element, begin + count) ==
                   Field{first.type, static_cast<uint32_t>(first.offset + count * size)})
            ++count;
        if (width_ == AccessWidth::Words) count = std::min(count, longestRun);
        size_t alignment = size;
        if (width_ == AccessWidth::Aligned16) {
            const size_t fitting = std::gcd(baseAlignment, size_t{first.offset}) / size;
            count = std::bit_floor(std::min({count, fitting, size_t{4}}));
            alignment = count * size;
        }
        access({.target = address.buffer,
                .index = static_cast<int>(first.offset),
                .stride = static_cast<int>(element.size),
                .alignment = static_cast<int>(alignment),
                .clamped = address.clamped,
                .operands = {address.row, address.x}},
               std::vector<Scalar>(count, first.type));
        begin += count;
    }
}

Values ElementIo::load(const Element& element, const Address& address, int count) {
    const size_t fieldCount = count * element.fields.size();
    Values loaded;
    const Access access = [&](Instruction instruction, const std::vector<Scalar>& run) {
        instruction.op = Op::Load;
        const std::vector<Scalar> types(run.size(), memoryTypeOf(run[0]));
        std::ranges::copy(builder_.emit(std::move(instruction), types), std::back_inserter(loaded));
    };
    const bool asWords = element.planeLength > 0 || movesAsWords(element, fieldCount);
    if (element.planeLength > 0)
        loaded = loadPlanes(element, address, count);
    else if (asWords)
        forEachWordRun(element, address, count * element.size / wordBytes, access);
    else
        forEachRun(element, address, 0, fieldCount, access);

    Values values;
    for (size_t index = 0; index < fieldCount; ++index) {
        const Field field = fieldAt(element, index);
        const Value stored = asWords ? extract(builder_, loaded, field) : loaded[index];
        values.push_back(decodeField(builder_, field.type, stored));
    }
    return values;
}

void ElementIo::store(const Element& element, const Address& address, const Values& values,
                      size_t firstField) {
    // Padding stays as it was, as it does on the CPU.
    const bool asWords =
        element.planeLength > 0 ||
        (firstField == 0 && movesAsWords(element, values.size()) && !hasPadding(element));
    Values stored;
    if (asWords)
        stored.assign(values.size() / element.fields.size() * element.size / wordBytes,
                      builder_.constant(Scalar::U32, 0));
    for (size_t index = 0; index < values.size(); ++index) {
        const Field field = fieldAt(element, firstField + index);
        const Value bits = encodeField(builder_, field.type, values[index]);
        asWords ? insert(builder_, stored, field, bits) : stored.push_back(bits);
    }
    if (element.planeLength > 0) return storePlanes(element, address, stored);

    auto next = stored.begin();
    const Access access = [&](Instruction instruction, const std::vector<Scalar>& run) {
        instruction.op = Op::Store;
        instruction.operands.insert(instruction.operands.end(), next, next + std::ssize(run));
        next += std::ssize(run);
        builder_.emit(std::move(instruction));
    };
    if (asWords)
        forEachWordRun(element, address, stored.size(), access);
    else
        forEachRun(element, address, firstField, firstField + values.size(), access);
}

Value ElementIo::update(const Element& element, const Address& address, size_t field, Join join,
                        std::span<const Value> operands) {
    Value old;
    forEachRun(element, address, field, field + 1,
               [&](Instruction instruction, const std::vector<Scalar>& run) {
                   instruction.op = Op::AtomicStore;
                   instruction.join = join;
                   instruction.operands.insert(instruction.operands.end(), operands.begin(),
                                               operands.end());
                   old = builder_.emitValue(std::move(instruction), run[0]);
               });
    return old;
}

} // namespace brook::codegen

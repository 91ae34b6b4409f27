#include "mapping/element_io.h"

#include "ir/float_bits.h"

#include <bit>
#include <numeric>

namespace brook::mapping {

using namespace ir;

void ElementIo::forEachRun(const Element& element, const Address& address, size_t begin, size_t end,
                           const std::function<void(Instruction, std::vector<Scalar>)>& access) {
    const size_t fieldCount = element.fields.size();
    const auto fieldAt = [&](size_t index) {
        Field field = element.fields[index % fieldCount];
        field.offset += index / fieldCount * element.size;
        return field;
    };
    const size_t elementCount = (end + fieldCount - 1) / fieldCount;
    const size_t baseAlignment = std::gcd(size_t{16}, elementCount * element.size);
    while (begin < end) {
        const Field first = fieldAt(begin);
        const uint32_t size = sizeOf(first.type);
        size_t count = 1;
        while (begin + count < end &&
               fieldAt(begin + count) ==
                   Field{first.type, static_cast<uint32_t>(first.offset + count * size)})
            ++count;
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
    Values values;
    forEachRun(element, address, 0, count * element.fields.size(),
               [&](Instruction instruction, const std::vector<Scalar>& run) {
                   instruction.op = Op::Load;
                   const std::vector<Scalar> stored(run.size(), memoryTypeOf(run[0]));
                   for (const Value bits : builder_.emit(std::move(instruction), stored))
                       values.push_back(decodeField(builder_, run[0], bits));
               });
    return values;
}

void ElementIo::store(const Element& element, const Address& address, const Values& values,
                      size_t firstField) {
    auto next = values.begin();
    forEachRun(element, address, firstField, firstField + values.size(),
               [&](Instruction instruction, const std::vector<Scalar>& run) {
                   instruction.op = Op::Store;
                   for (const Scalar field : run)
                       instruction.operands.push_back(encodeField(builder_, field, *next++));
                   builder_.emit(std::move(instruction));
               });
}

} // namespace brook::mapping

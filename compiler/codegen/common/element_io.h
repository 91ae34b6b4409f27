// Loads and stores of whole elements, in as few instructions as the target allows.
#pragma once

#include "ir/builder.h"
#include <span>

namespace brook::codegen {

enum class AccessWidth : uint8_t {
    Aligned16, ///< One, two or four scalars at their joint alignment, up to 16 bytes.
    Unlimited, ///< Any run of scalars of one type.
    Words, ///< Like Unlimited, but small and mixed fields move as 32-bit words, as in Aligned16.
};

/// Element `row + x` of a buffer.
struct Address {
    int buffer = 0;
    ir::Value row;
    ir::Value x;
    bool clamped = false;
};

/// The fewest elements that make up whole accesses of 16 bytes.
int elementsInWidestAccess(const ir::Element& element);

class ElementIo {
public:
    ElementIo(ir::Builder& builder, AccessWidth width) : builder_(builder), width_(width) {}

    /// The fields of `count` elements. The first one's index must be a multiple of `count`.
    ir::Values load(const ir::Element& element, const Address& address, int count = 1);
    /// Stores fields from `firstField` on, and into the following elements if there are more.
    void store(const ir::Element& element, const Address& address, const ir::Values& values,
               size_t firstField = 0);
    /// Updates one field atomically, and gives its old value.
    ir::Value update(const ir::Element& element, const Address& address, size_t field,
                     ir::Join join, std::span<const ir::Value> operands);

private:
    using Access = std::function<void(ir::Instruction, std::vector<ir::Scalar>)>;

    /// Calls `access` with an instruction for each run of fields, and that run.
    void forEachRun(const ir::Element& element, const Address& address, size_t begin, size_t end,
                    const Access& access);
    /// Small and mixed fields are packed into 32-bit words, of which one access takes four.
    bool movesAsWords(const ir::Element& element, size_t fieldCount) const;
    void forEachWordRun(const ir::Element& element, const Address& address, size_t wordCount,
                        const Access& access);

    /// The same for words that lie in planes. `visit` gets the numbers of each access's words.
    void forEachPlaneRun(const ir::Element& element, const Address& address, int count,
                         const std::function<void(ir::Instruction, std::vector<size_t>)>& visit);
    ir::Values loadPlanes(const ir::Element& element, const Address& address, int count);
    void storePlanes(const ir::Element& element, const Address& address, const ir::Values& words);

    ir::Builder& builder_;
    AccessWidth width_;
};

} // namespace brook::codegen

// Loads and stores of whole elements, in as few instructions as the target allows.
#pragma once

#include "ir/builder.h"

namespace brook::mapping {

enum class AccessWidth : uint8_t {
    Aligned16, ///< One, two or four scalars at their joint alignment, up to 16 bytes.
    Unlimited, ///< Any run of scalars of one type.
};

/// Element `row + x` of a buffer.
struct Address {
    int buffer = 0;
    ir::Value row;
    ir::Value x;
    bool clamped = false;
};

class ElementIo {
public:
    ElementIo(ir::Builder& builder, AccessWidth width) : builder_(builder), width_(width) {}

    /// The fields of `count` elements. The first one's index must be a multiple of `count`.
    ir::Values load(const ir::Element& element, const Address& address, int count = 1);
    /// Stores fields from `firstField` on, and into the following elements if there are more.
    void store(const ir::Element& element, const Address& address, const ir::Values& values,
               size_t firstField = 0);

private:
    /// Calls `access` with an instruction for each run of fields, and that run.
    void forEachRun(const ir::Element& element, const Address& address, size_t begin, size_t end,
                    const std::function<void(ir::Instruction, std::vector<ir::Scalar>)>& access);

    ir::Builder& builder_;
    AccessWidth width_;
};

} // namespace brook::mapping

// Where each lane finds what an instruction loads, stores or updates.
#pragma once

#include "codegen/cpu/llvm/lane_progression.h"

namespace brook::cpu {

/// Where all the elements of a gather array lie in its buffer.
struct GatherArray {
    llvm::Value* first = nullptr;   ///< An i64, like an access's `row`.
    llvm::Value* last = nullptr;    ///< An i64 that counts from `first`.
    llvm::Value* isSmall = nullptr; ///< An i1: an int can count from `first` to any element.
};

/// What is worth a test before a gather: see lane_windows.h.
enum class Window : uint8_t { None, AroundLanes, WholeArray };

/// `count` scalars at byte `(row + x) * stride + offset` from `base`.
struct Access {
    llvm::Value* base = nullptr;
    llvm::Value* row = nullptr;
    Operand x;
    llvm::Type* scalar = nullptr;
    int stride = 0;
    int offset = 0;
    int count = 1;
    bool isInBounds = false; ///< The address is valid even in idle lanes.
    bool isReadOnly = false; ///< Nothing changes it during the launch.
    /// No other thread sees this memory, and a progression may run `paddingOf` scalars past its
    /// end.
    bool isPadded = false;
    bool mayAppend = false;                ///< A store may go to the end of any of many lists.
    llvm::Value* isExclusive = nullptr;    ///< An i1: no other thread sees it during this launch.
    llvm::Value* prefetchBytes = nullptr;  ///< How far ahead, if at all.
    llvm::Value* bypassesCaches = nullptr; ///< An i1, if wide stores ever do.
    std::optional<GatherArray> array{};
    Window window = Window::None;
};

inline int paddingOf(int lanes) { return 2 * lanes; }

inline int bytesOf(const Access& access) {
    return static_cast<int>(access.scalar->getScalarSizeInBits() / 8);
}
inline llvm::Align alignmentOf(const Access& access) { return llvm::Align(bytesOf(access)); }
inline bool isUniform(const Access& access) {
    return !LaneBuilder::isVector(access.row) && !LaneBuilder::isVector(access.x.value);
}
inline bool hasMaskedMoves(const LaneBuilder& b, const Access& access) {
    return b.isa().hasMaskRegisters() || (b.isa().hasAvx2() && bytesOf(access) >= 4);
}

/// The address of one of the scalars at `x`, or a vector of each lane's.
llvm::Value* fieldAddress(LaneBuilder& b, const Access& access, llvm::Value* x, int field);
/// For each lane, the int that counts from the first element of a small array to its own.
llvm::Value* indexInArray(LaneBuilder& b, const Access& access);
/// The address of the first scalar at such an index, or a vector of them.
llvm::Value* addressInArray(LaneBuilder& b, const Access& access, llvm::Value* index);
/// The same access with its row computed here, so that code which seldom runs pays for that.
Access withOwnRow(LaneBuilder& b, Access access);
/// Each lane's address as a scalar.
LlvmValues addressesOfLanes(LaneBuilder& b, const Access& access);

} // namespace brook::cpu

// How NumPy's types correspond to Brook's.
#pragma once

#include "module/signature.h"
#include "npy_header.h"

namespace brook::algorithms {

/// An element as NumPy sees it: the `shape` of a vector or an array gives the last axes.
NpyField npyFieldOf(const module::Type& type);

/// The scalar of a number, or the vector of two for a complex one. Fails if Brook has none.
module::Type brookTypeOf(const InputFile& file, const NpyType& type);

/// A scalar's way from one layout of an item to another.
struct ScalarMove {
    uint64_t from;
    uint64_t to;
    uint32_t size;
    bool swaps;
    bool isBool;
};
struct ItemMoves {
    std::vector<ScalarMove> moves;
    std::string mismatch; ///< Why there are none, or empty.
};
/// Pairs the fields of structs by their names. One complex number stands for two real ones.
ItemMoves movesBetween(const NpyType& from, const NpyType& to);

} // namespace brook::algorithms

// The header of a .npy file, which says what its data are and where they start.
#pragma once

#include "file_access.h"

namespace brook::algorithms {

inline constexpr std::string_view npySignature = "\x93NUMPY";

struct NpyField;

/// What NumPy calls a dtype.
struct NpyType {
    /// NumPy's letter: `b`, `i`, `u`, `f`, `c` for a complex number, or `V` for bytes and structs.
    char kind = 'V';
    uint64_t size = 0;
    bool isSwapped = false; ///< Its byte order is not the host's.
    std::vector<NpyField> fields;

    /// As in NumPy: "float32".
    std::string name() const;
};

struct NpyField {
    std::string name;
    uint64_t offset = 0;
    NpyType type;
    std::vector<int64_t> shape; ///< Empty unless the field is an array.
};

struct NpyHeader {
    NpyType type;
    std::vector<int64_t> shape;
    bool isFortranOrder = false;
    // Of the data. Reading a header finds them, and writing one needs neither.
    uint64_t offset = 0;
    uint64_t bytes = 0;
};

/// Reads none of the data, but fails unless the file is long enough for them.
NpyHeader readNpyHeader(const InputFile& file);
void writeNpyHeader(OutputFile& file, const NpyHeader& header);

/// As a Python tuple: "(3, 4)" or "(3,)".
std::string describeNpyShape(std::span<const int64_t> shape);

} // namespace brook::algorithms

// A module as bytes. In every format they start with these, whose numbers are little-endian:
//
//   8 bytes  `magic`
//   4 bytes  BROOK_FORMAT
//   4 bytes  the CRC-32 of the records
//   8 bytes  the length of the records, which follow
#pragma once

#include "module/module.h"

namespace brook::module {

inline constexpr std::string_view magic = "\x89"
                                          "BRM\r\n\x1a\n";
constexpr size_t headerBytes = 24;

std::string toBytes(const Module& module);
/// Puts a header before the records.
std::string withHeader(std::string_view records);

/// Throws std::runtime_error, which says what is wrong with `origin` and what to do about it. The
/// checksum finds accidents only: a module holds machine code, so it must come from a trusted
/// source.
Module fromBytes(std::string_view bytes, std::string_view origin);

/// Whether these could be the first bytes of a module, of any format.
inline bool mayStart(std::string_view bytes) {
    return magic.starts_with(bytes.substr(0, magic.size()));
}

/// The message for a module of another format than BROOK_FORMAT.
std::string whyStale(int64_t format, std::string_view origin);

} // namespace brook::module

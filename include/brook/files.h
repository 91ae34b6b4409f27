// Streams in NumPy's .npy files, and in PNG and JPEG pictures. docs/files.md has the rules. Link
// with -lbrook_algorithms -lbrook.
#ifndef BROOK_FILES_H
#define BROOK_FILES_H

#include <brook/Stream.h>

namespace brook {
namespace detail {

/// A C string, a std::string or a std::filesystem::path.
struct FileName {
    FileName(const char* given) : text(given) {}
    FileName(char* given) : text(given) {}
    template <typename String> FileName(const String& given) : text(given.c_str()) {}

    const char* text;
};

/// Without a type, the stream gets the file's own.
BROOK_API BasicStream loadStream(FileName path, const ElementType* type);

} // namespace detail

// See algorithms.h for why these have a namespace of their own.
namespace algorithms {

/// The name's ending chooses the format: .npy, .png, .jpg or .jpeg. `quality` is a JPEG's, from 1
/// to 100. A failure leaves the old file as it was.
BROOK_API void save(detail::FileName path, const BasicStream& from, int quality = 90);

/// A new stream with the file's shape and type.
inline stream load(detail::FileName path) { return detail::loadStream(path, 0); }
/// The same with elements of the type T.
template <typename T> Stream<T> load(detail::FileName path) {
    const detail::ElementType type = detail::elementTypeOf<T>();
    return detail::loadStream(path, &type);
}
/// Fills a stream or a domain, which must have the file's shape.
BROOK_API void load(detail::FileName path, const BasicStream& to);

} // namespace algorithms

using namespace algorithms;

} // namespace brook

#endif

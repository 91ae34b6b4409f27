#include "module/compressed.h"

#include <zlib.h>

#include <stdexcept>

namespace brook::module {

Compressed Compressed::of(std::string_view text) {
    uLongf size = compressBound(text.size());
    std::string bytes(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                 reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK)
        throw std::bad_alloc();
    bytes.resize(size);
    return {text.size(), std::move(bytes)};
}

std::string Compressed::text() const {
    constexpr uint64_t highestRatio = 1032; // Deflate's own limit.
    if (textBytes <= bytes.size() * highestRatio) {
        std::string text(textBytes, '\0');
        uLongf size = text.size();
        const int status = uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
                                      reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status == Z_OK && size == textBytes) return text;
    }
    throw std::runtime_error("a module's compressed text is damaged; rerun brcc");
}

} // namespace brook::module

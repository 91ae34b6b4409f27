// A module's reader. What it accepts must give the same bytes each time it is written.
#include "module/serialize.h"

#include <cstdlib>
#include <stdexcept>

namespace {

using namespace brook::module;

void tryToRead(std::string_view bytes) {
    Module module;
    try {
        module = fromBytes(bytes, "it");
    } catch (const std::runtime_error&) {
        return;
    }
    const std::string written = toBytes(module);
    if (toBytes(fromBytes(written, "it")) != written) std::abort();
    try {
        for (const Kernel& kernel : module.kernels) kernel.ir.text();
        for (const Compressed& ptx : module.ptx) ptx.text();
    } catch (const std::runtime_error&) { // NOLINT(*-empty-catch): a refusal is no finding
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    tryToRead(bytes);
    // A new header gets changed records past the checksum.
    if (size >= headerBytes) tryToRead(withHeader(bytes.substr(headerBytes)));
    return 0;
}

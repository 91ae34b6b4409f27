// The IR's parser and verifier. What they accept must print as text that means the same.
#include "ir/text.h"
#include "ir/verify.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace brook::ir;
    std::string text;
    try {
        const Kernel kernel = parseKernel({reinterpret_cast<const char*>(data), size});
        verify(kernel, "parsing");
        text = toText(kernel);
    } catch (const InternalError&) {
        return 0;
    }
    if (toText(parseKernel(text)) != text) std::abort();
    return 0;
}

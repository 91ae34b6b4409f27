// The rewriter of host code.
#include "host/rewrite.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    brook::frontend::Program program;
    program.source = {"fuzz.br", {data, data + size}};
    brook::host::rewriteHostCode(program);
    return 0;
}

#include "graph/explain.h"

#include "base/options.h"

#include <cstdio>
#include <set>

namespace brook::runtime::graph {

void explain(const std::string& line) {
    constexpr size_t mostRemembered = 4096;
    static std::mutex mutex;
    static auto& told = *new std::set<std::string>;
    const std::lock_guard lock(mutex);
    if (told.size() == mostRemembered) told.clear();
    if (told.insert(line).second) std::fprintf(stderr, "brook: fusion: %s\n", line.c_str());
}

void explainNotHeld(const LoadedKernel& kernel, const char* why) {
    if (fusionOptions().explains) explain(concat(kernel.ir.name, " is not held back: ", why));
}

void explainStored(const Node& node, const Node* reader, const char* why) {
    if (!fusionOptions().explains) return;
    explain(concat(node.kernel.ir.name, " is stored",
                   reader ? " before " + reader->kernel.ir.name : "", ": ", why));
}

void explainGroup(const Group& group, const char* whyNotFused) {
    if (!fusionOptions().explains) return;
    explain(whyNotFused ? concat(group.name(), " is not fused: ", whyNotFused)
                        : concat(group.name(), " ran as one launch, which left ",
                                 group.bytesNotStored(), " bytes unstored"));
}

} // namespace brook::runtime::graph

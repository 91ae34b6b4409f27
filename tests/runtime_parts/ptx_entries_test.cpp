#include "device/cuda/ptx_entries.h"

#include <gtest/gtest.h>

namespace {

TEST(PtxEntries, AModuleHasOneEntryPointAndAllThatTheyShare) {
    const std::string head = ".version 9.0\n.global .b8 table[2] = {1, 2};\n";
    const std::string first =
        "\n.visible .entry a(\n.param .u64 p\n)\n{\n{\nmov.b64 {%r1, %r2}, %rd1;\n}\nret;\n}";
    const std::string between = "\n.func helper()\n{\nret;\n}\n";
    const std::string second = "\n.visible .entry ab()\n.maxntid 256, 1, 1\n{\nret;\n}";
    const std::string ptx = head + first + between + second + "\n";
    const brook::runtime::cuda::PtxEntries entries(ptx);
    EXPECT_EQ(entries.moduleOf("a"), head + first + between + "\n");
    EXPECT_EQ(entries.moduleOf("ab"), head + between + second + "\n");
}

} // namespace

// Sparse memory for a device that cannot map pages itself.
//
// Note: page tables
// A paged buffer starts with a table that has an i32 for each page of its address space: how many
// pages further on in the buffer that page really lies. An entry point that may be given such
// buffers looks up every address. No access crosses a page, since each is aligned to its own size.
#pragma once

#include "codegen/common/plan.h"

namespace brook::gpu {

constexpr int pageBits = 16;

/// A bit for each buffer, if it is paged. These words follow the entry point's argument block.
using PagedBuffers = std::array<uint32_t, (codegen::mostBuffers + 31) / 32>;

codegen::Entry withPageTables(codegen::Entry entry);

} // namespace brook::gpu

// CUDA C and OpenCL C for whole kernels: maps each variant onto threads, and prints it.
#pragma once

#include "codegen/emit/c_printer.h"
#include "codegen/gpu/schedules.h"

namespace brook::emit {

/// The transcendental functions that the kernel calls, to follow the prelude. Several kernels'
/// may stand in one source.
std::string formulasOf(const ir::Kernel& kernel, const gpu::Target& target);

PrintOptions printOptionsFor(const gpu::Target& target, const codegen::Entry& entry);

std::string gpuSourceOf(const gpu::Schedules& schedules, codegen::Variant variant);

/// Every variant, without the prelude that they need.
std::string gpuEntriesOf(const gpu::Schedules& schedules);

/// Every variant of each of these simplified kernels.
std::string gpuSourceOf(std::span<const ir::Kernel> kernels, const gpu::Target& target);

} // namespace brook::emit

// Decides where a GPU's PTX comes from: the program's own, if the driver and the GPU can take it,
// and otherwise the first installed NVRTC that suits them.
#pragma once

#include "codegen/gpu/nvrtc.h"
#include "codegen/gpu/schedules.h"

#include <brook/core/generated.h>

namespace brook::runtime::cuda {

/// The newest PTX that the driver takes for this device.
gpu::PtxLevel levelOfDevice(int device);

/// False if the file's kernels must be compiled here. Throws Failure if they cannot be.
bool takesEmbeddedPtx(gpu::PtxLevel device, const detail::FileImage& file);

/// From the cache or from NVRTC. Throws Failure if no NVRTC suits.
std::string compiledPtx(gpu::PtxLevel device, const gpu::Schedules& schedules,
                        codegen::Variant variant);

/// Whether there is PTX, of either kind, for every file that has announced itself.
bool hasPtxForAnnouncedFiles(gpu::PtxLevel device);

} // namespace brook::runtime::cuda

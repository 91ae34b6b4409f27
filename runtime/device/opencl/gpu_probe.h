// Tells whether OpenCL has a GPU without the ICD loader, which starts every driver that is
// installed. PoCL alone takes 80 ms, and replaces the program's signal handlers.
#pragma once

namespace brook::runtime::opencl {

/// False only if the loader would find no GPU. It starts no driver that is known to have none.
bool mayHaveGpu();

} // namespace brook::runtime::opencl

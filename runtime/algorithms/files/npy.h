// The data of .npy files.
#pragma once

#include "host_stream.h"

namespace brook::algorithms {

/// Without `wanted`, the elements have the file's type.
HostStream readNpy(const InputFile& file, const module::Type* wanted, const Accept& accept);
void writeNpy(OutputFile& file, HostStream contents);

} // namespace brook::algorithms

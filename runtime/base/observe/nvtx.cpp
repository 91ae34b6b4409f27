#include "base/observe/nvtx.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

void brook::runtime::observe::pushRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
void brook::runtime::observe::popRange() { nvtxRangePop(); }
#else
void brook::runtime::observe::pushRange(const std::string& /*name*/) {}
void brook::runtime::observe::popRange() {}
#endif

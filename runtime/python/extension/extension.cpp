// brook._brook, which calls the kernels of any module by their signatures.
#include "arrays.h"
#include "bindings.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_brook, module) {
    using namespace brook::python;
    nb::set_leak_warnings(false); // Modules and their types last as long as the process.
    module.attr("version") = BROOK_VERSION;
    nb::enum_<Library::Protocol>(module, "Protocol")
        .value("STREAM", Library::Protocol::Stream)
        .value("BUFFER", Library::Protocol::Buffer)
        .value("TORCH", Library::Protocol::Torch)
        .value("DLPACK", Library::Protocol::DlPack);
    bindErrors(module);
    bindModules(module);
    bindStreams(module);
    bindAlgorithms(module);
}

// Where generated code enters the runtime. The old APIs set a call's options beforehand, for the
// calling thread, and here those become the options that the call carries.
#include "api/kernel.h"
#include "compat/brookgpu/thread_filter.h"
#include "compat/brookplus/execution_domain.h"

namespace brook::runtime {
namespace {

void callFromProgram(const Kernel& kernel, Kernel::Arguments arguments) {
    kernel.attemptCall(arguments, {.domain = takeExecutionDomain(kernel.image()),
                                   .filter = activeWriteFilter(),
                                   .isFromProgram = true});
}

} // namespace
} // namespace brook::runtime

void brook::detail::call(KernelImage& kernel, const Argument* arguments) {
    runtime::callFromProgram(kernel, arguments);
}

void brook::detail::call(const GenericImage& kernel, const ElementType* types, int typeCount,
                         const Argument* arguments) {
    runtime::callFromProgram({kernel, {types, types + typeCount}}, arguments);
}

#include "compat/brookplus/execution_domain.h"

#include "api/operation.h"

#include <algorithm>
#include <atomic>
#include <pthread.h>
#include <system_error>
#include <utility>

namespace brook::runtime {
namespace {

struct PendingDomain {
    const detail::KernelImage* kernel;
    ExecutionDomain domain;
};
using PendingDomains = std::vector<PendingDomain>;

/// Spares most programs a look at thread-local memory in each call.
std::atomic<bool> anyThreadHasSetDomain = false;

// A thread_local vector would be gone before the destructors of globals, which may still call
// kernels. So a pthread key frees this, which it does when a thread ends, but not in exit.
thread_local PendingDomains* pendingDomains = nullptr;

PendingDomains& domainsOfThread() {
    if (pendingDomains) return *pendingDomains;
    static const pthread_key_t key = [] {
        pthread_key_t made{};
        const auto release = [](void*) { delete std::exchange(pendingDomains, nullptr); };
        if (const int error = pthread_key_create(&made, release))
            throw std::system_error(error, std::generic_category(), "pthread_key_create");
        return made;
    }();
    pendingDomains = new PendingDomains;
    pthread_setspecific(key, pendingDomains);
    anyThreadHasSetDomain = true;
    return *pendingDomains;
}

ExecutionDomain& pendingDomainOf(const detail::KernelImage& kernel) {
    PendingDomains& all = domainsOfThread();
    const auto found = std::ranges::find(all, &kernel, &PendingDomain::kernel);
    return (found != all.end() ? *found : all.emplace_back(PendingDomain{&kernel, {}})).domain;
}

} // namespace

ExecutionDomain takeExecutionDomain(const detail::KernelImage& kernel) {
    if (!anyThreadHasSetDomain || !pendingDomains) return {};
    const auto found = std::ranges::find(*pendingDomains, &kernel, &PendingDomain::kernel);
    if (found == pendingDomains->end()) return {};
    const ExecutionDomain domain = found->domain;
    pendingDomains->erase(found);
    return domain;
}

} // namespace brook::runtime

void brook::detail::setDomainOffset(KernelImage& kernel, uint4 offset) {
    runtime::attempt("domainOffset", BR_ERROR_KERNEL,
                     [&] { runtime::pendingDomainOf(kernel).offset = offset; });
}

void brook::detail::setDomainSize(KernelImage& kernel, uint4 size) {
    runtime::attempt("domainSize", BR_ERROR_KERNEL,
                     [&] { runtime::pendingDomainOf(kernel).size = size; });
}

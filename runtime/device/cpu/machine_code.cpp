#include "device/cpu/machine_code.h"

#include "support/shared_library.h"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>
#include <system_error>

namespace brook::runtime {
namespace {

std::string withStubs(const module::MachineCode& code) {
    std::string bytes = code.bytes;
    if (code.imports.empty()) return bytes;
    const SharedLibrary library({"libm.so.6"}); // A search in it reaches libc too.
    for (const std::string& name : code.imports) {
        void (*function)() = nullptr;
        library.bind(function, name.c_str());
        // jmp *2(%rip), which finds the address in the stub's second half.
        char stub[module::MachineCode::stubBytes] = "\xff\x25\x02";
        std::memcpy(stub + 8, static_cast<const void*>(&function), sizeof function);
        bytes.append(stub, sizeof stub);
    }
    return bytes;
}

const char* mapExecutable(const std::string& bytes) {
    void* start =
        mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    std::memcpy(start, bytes.data(), bytes.size());
    if (mprotect(start, bytes.size(), PROT_READ | PROT_EXEC) == 0) return static_cast<char*>(start);
    const int error = errno;
    munmap(start, bytes.size());
    throw std::system_error(error, std::generic_category(),
                            "cannot make a module's code executable");
}

} // namespace

const char* placeMachineCode(const module::MachineCode& code) {
    static std::mutex mutex;
    static auto& places = *new std::map<const module::MachineCode*, const char*>;
    const std::lock_guard lock(mutex);
    const char*& place = places[&code];
    if (!place) place = mapExecutable(withStubs(code));
    return place;
}

} // namespace brook::runtime

#include "kernel/loaded_module.h"

#include "base/failure.h"
#include "base/keep_loaded.h"
#include "module/base64.h"
#include "module/serialize.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <system_error>

namespace brook::runtime {
namespace {

template <typename Read> module::Module readOrFail(const Read& read) try {
    return read();
} catch (const std::runtime_error& error) {
    throw Failure(error.what());
}

/// Stops early in what is no module, such as a device that never ends.
std::string readModuleFile(const std::string& path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    std::string bytes;
    std::array<char, 4096> block{};
    while (file && !std::feof(file.get()) && !std::ferror(file.get()) && module::mayStart(bytes))
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (!file || std::ferror(file.get()))
        throw Failure(concat("cannot read '", path, "': ", std::generic_category().message(errno)));
    return bytes;
}

} // namespace

const module::Module& moduleOf(detail::FileImage& file) {
    if (file.format != BROOK_FORMAT) throw Failure(module::whyStale(file.format, file.name));
    const std::atomic_ref loaded(file.loaded);
    void* known = loaded;
    if (known) return *static_cast<module::Module*>(known);
    // Queued calls may run after the program has closed the library that holds their code.
    keepLoaded(&file);
    auto fresh = std::make_unique<module::Module>(readOrFail([&] {
        return module::fromBytes(module::fromBase64(file.module),
                                 concat("the code generated from ", file.name));
    }));
    return loaded.compare_exchange_strong(known, fresh.get())
               ? *fresh.release()
               : *static_cast<module::Module*>(known);
}

std::string portableBytesOf(detail::FileImage& file) {
    module::Module whole = moduleOf(file);
    if (file.machineCode) whole.machineCode.bytes.assign(file.machineCode, file.machineCodeBytes);
    for (module::Kernel& kernel : whole.kernels) {
        kernel.scalar = {};
        if (whole.machineCode.bytes.empty()) kernel.vectorCode.clear();
    }
    return module::toBytes(whole);
}

LoadedModule& LoadedModule::fromFile(const std::string& path) {
    return fromBytes(readModuleFile(path), concat('\'', path, '\''));
}

LoadedModule& LoadedModule::fromBytes(std::string_view bytes, std::string_view origin) {
    static std::mutex mutex;
    static auto& known = *new std::map<std::string, LoadedModule>;
    module::Module contents = readOrFail([&] { return module::fromBytes(bytes, origin); });
    const std::lock_guard lock(mutex);
    return known.try_emplace(std::string(bytes), std::move(contents)).first->second;
}

LoadedModule::LoadedModule(module::Module contents)
    : contents_(std::move(contents)), file_{BROOK_FORMAT,
                                            contents_.name.c_str(),
                                            contents_.cudaVersion,
                                            contents_.cudaArchitecture,
                                            nullptr,
                                            nullptr,
                                            0,
                                            &contents_} {
    for (const module::Kernel& kernel : contents_.kernels) uses_.push_back(kernel.signature.uses());
    for (const std::string& uses : uses_)
        kernels_.push_back(
            {&file_, uses.c_str(), static_cast<int>(kernels_.size()), nullptr, nullptr});
    tables_.reserve(contents_.generics.size());
    for (const module::Generic& generic : contents_.generics) {
        InstanceTable& table = tables_.emplace_back();
        for (const module::Generic::Instance& instance : generic.instances) {
            table.kernels.push_back(&kernels_[instance.kernel]);
            for (const module::Type& type : instance.types)
                table.types.push_back(elementTypeOf(type));
        }
        generics_.push_back({generic.signature.name.c_str(), generic.typeOfParameter.data(),
                             static_cast<int>(generic.typeOfParameter.size()), table.types.data(),
                             static_cast<int>(generic.instances[0].types.size()),
                             table.kernels.data(), static_cast<int>(table.kernels.size())});
    }
    if (!kernels_.empty()) detail::announce(file_);
}

detail::ElementType elementTypeOf(const module::Type& type) {
    const char* name = type.name.c_str();
    return {type.size, type.isNumeric() ? name : nullptr, type.isNumeric() ? nullptr : name};
}

} // namespace brook::runtime

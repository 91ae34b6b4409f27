// Modules: those that generated C++ embeds, and those that `brcc --module` wrote.
#pragma once

#include "module/module.h"

#include <brook/core/generated.h>

#include <span>

namespace brook::runtime {

/// Reads it on first use. Throws Failure if another brcc wrote it.
const module::Module& moduleOf(detail::FileImage& file);
/// The module as `brcc --module` would have written it, which another process can load.
std::string portableBytesOf(detail::FileImage& file);

/// A module that was loaded at run time. It lasts as long as the process, since queued calls and
/// drivers hold its code. So loading the same bytes again gives the same one.
class LoadedModule {
public:
    // Both throw Failure if the module is missing, damaged or stale. `origin` names it in messages.
    static LoadedModule& fromFile(const std::string& path);
    static LoadedModule& fromBytes(std::string_view bytes, std::string_view origin = "the module");

    explicit LoadedModule(module::Module contents);
    LoadedModule(const LoadedModule&) = delete;

    /// `kernels[i].signature` and `generics[i].signature` describe the images below.
    const module::Module& contents() const { return contents_; }
    /// With the instances of generic kernels, under names such as "add<float>".
    std::span<detail::KernelImage> kernels() { return kernels_; }
    std::span<const detail::GenericImage> generics() const { return generics_; }

private:
    /// What a GenericImage points to.
    struct InstanceTable {
        std::vector<detail::ElementType> types;
        std::vector<detail::KernelImage*> kernels;
    };

    module::Module contents_;
    detail::FileImage file_;
    std::vector<std::string> uses_;
    std::vector<detail::KernelImage> kernels_;
    std::vector<InstanceTable> tables_;
    std::vector<detail::GenericImage> generics_;
};

/// The type as a stream or an argument has it. It points into `type`.
detail::ElementType elementTypeOf(const module::Type& type);

} // namespace brook::runtime

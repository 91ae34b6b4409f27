// A kernel as a value, which can be passed around, asked for its signature, and called.
#pragma once

#include "api/call_options.h"
#include "ir/ir.h"

#include <brook/core/generated.h>

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace brook::runtime {

class LoadedKernel;

class BROOK_API Kernel {
public:
    using Arguments = const detail::Argument*;

    Kernel(detail::KernelImage& image) : image_(&image) {}
    /// `types` are the first of its type parameters. A call deduces the rest.
    Kernel(const detail::GenericImage& generic, std::span<const detail::ElementType> types = {});
    /// From the object that brcc declares for it.
    template <typename Object>
    Kernel(const detail::KernelObject<Object>& /*object*/) : Kernel(of<Object>()) {}

    /// The kernel that a function of two streams calls, which the documented APIs take in its
    /// place. The kernel does not run. Throws Failure unless it takes just those streams.
    static Kernel
    calledBy(const std::function<void(const BasicStream&, const BasicStream&)>& function);

    /// For a generic kernel, that of its first instance.
    detail::KernelImage& image() const { return *image_; }
    /// The kernel or instance that these arguments would call. Throws Failure.
    detail::KernelImage& imageFor(Arguments arguments) const;
    const ir::Kernel& definitionFor(Arguments arguments) const;

    /// As a part of an operation. Throws Failure.
    void call(Arguments arguments, const CallOptions& options = {}) const;
    /// As an operation of its own, whose failure is reported and stays on its outputs.
    void attemptCall(Arguments arguments, const CallOptions& options) const;

    /// The same as `call`, with streams and values. A number is converted to its parameter's type.
    template <typename... Given> void operator()(const Given&... given) const {
        over({}, given...);
    }
    /// The same, at the positions from 0 up to `size`, x first.
    template <typename... Given> void over(std::optional<uint4> size, const Given&... given) const {
        const std::array<detail::Argument, sizeof...(Given)> arguments{argumentOf(given)...};
        call(arguments.data(), {.domain = {std::nullopt, size}});
    }

private:
    LoadedKernel& load(Arguments arguments) const;

    template <typename Object> static Kernel of() {
        if constexpr (requires { Object::generic(); })
            return Object::generic();
        else
            return Object::image();
    }

    template <typename Given> static detail::Argument argumentOf(const Given& given) {
        if constexpr (std::is_base_of_v<BasicStream, Given> ||
                      std::is_base_of_v<detail::Argument, Given>)
            return given;
        else
            return detail::AnyValue(given);
    }

    detail::KernelImage* image_;
    const detail::GenericImage* generic_ = nullptr;
    std::vector<detail::ElementType> types_;
};

} // namespace brook::runtime

// A callable that is borrowed for the length of a call. std::function would allocate.
#pragma once

namespace brook::runtime {

template <typename... Parameters> class FunctionRef {
public:
    template <typename Callable>
    FunctionRef(const Callable& callable)
        : callable_(&callable), call_([](const void* erased, Parameters... arguments) {
              (*static_cast<const Callable*>(erased))(arguments...);
          }) {}

    void operator()(Parameters... arguments) const { call_(callable_, arguments...); }

private:
    const void* callable_;
    void (*call_)(const void*, Parameters...);
};

} // namespace brook::runtime

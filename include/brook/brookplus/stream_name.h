// BrookGPU's `brook::Stream` is a class, and Brook+'s is a template. Whichever header comes first,
// `Stream` means the template from here on.
#ifndef BROOK_BROOKPLUS_STREAM_NAME_H
#define BROOK_BROOKPLUS_STREAM_NAME_H

// If brt.hpp came first, `using namespace brook` would bring in both. C++ cannot take a declaration
// back, so a macro sends the name to the template.
#ifdef BROOK_DETAIL_HAS_UNTYPED_STREAM
#if __cplusplus >= 201103L
namespace brook {
template <typename T> using BrookStream = brook::Stream<T>;
}
#define Stream BrookStream
#else
namespace brook {
namespace brook_typed {
using brook::Stream;
}
} // namespace brook
namespace brook_typed = brook::brook_typed;
#define Stream brook_typed::Stream
#endif
#endif

#endif

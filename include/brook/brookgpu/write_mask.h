// Masks and queries. They act on the kernels that the same thread calls.
#ifndef BROOK_BROOKGPU_WRITE_MASK_H
#define BROOK_BROOKGPU_WRITE_MASK_H

#include "stream.h"

namespace brook {

/// A mark for each position. Copies share their marks.
class BROOK_API write_mask {
public:
    write_mask() : tests_(false), sets_(false) {}
    static write_mask create(int y, int x);

    void bind();
    void unbind();
    /// Unmarks every position.
    void clear();

    /// While the test is on, kernels leave their outputs alone at marked positions.
    void enableTest() { change(tests_, true); }
    void disableTest() { change(tests_, false); }
    /// While setting is on, kernels mark the positions that they write.
    void enableSet() { change(sets_, true); }
    void disableSet() { change(sets_, false); }

private:
    void change(bool& setting, bool isOn);

    stream marks_;
    bool tests_;
    bool sets_;
};

/// Counts the positions that kernels write, which leaves out the discarded and the masked.
class BROOK_API write_query {
public:
    static write_query create();

    void begin();
    void end();
    bool poll() const { return true; }
    void wait() const {}
    size_t count() const;

private:
    stream count_;
};

} // namespace brook

/// Masks the positions at which a stream of floats is zero.
BROOK_API void streamSetWriteMask(const brook::stream& mask);
BROOK_API void streamEnableWriteMask();
BROOK_API void streamDisableWriteMask();
BROOK_API void streamBeginWriteQuery();
BROOK_API int streamEndWriteQuery();

#endif

// It stands in for the parts of LLVM that Wheel.cmake leaves out of brcc.
extern "C" void brookDoNothing() {}

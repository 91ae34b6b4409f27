# BrookGPU's makefiles include this, and then config/$(OS).mk.
OS := Linux

// Writes the samples' pictures as BMP files.
#pragma once

#include <brook/brook.h>

#include <stdio.h>
#include <vector>

/// The pixels are red, green and blue, from the bottom row up. On failure, errno says why.
inline bool writeBitmap(const char* path, int width, const std::vector<uchar3>& pixels) {
    const int height = static_cast<int>(pixels.size()) / width;
    const int headerSize = 54, rowSize = (3 * width + 3) / 4 * 4;
    std::vector<unsigned char> bytes(headerSize + rowSize * height);
    const auto setField = [&](int offset, int size, int value) {
        for (int i = 0; i < size; i++) bytes[offset + i] = static_cast<uchar>(value >> (8 * i));
    };
    bytes[0] = 'B';
    bytes[1] = 'M';
    setField(2, 4, static_cast<int>(bytes.size()));
    setField(10, 4, headerSize);
    setField(14, 4, 40); // the size of the header's second part
    setField(18, 4, width);
    setField(22, 4, height);
    setField(26, 2, 1);  // planes
    setField(28, 2, 24); // bits in a pixel
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const uchar3 rgb = pixels[y * width + x];
            setField(headerSize + y * rowSize + 3 * x, 3, rgb.x << 16 | rgb.y << 8 | rgb.z);
        }
    }

    FILE* file = fopen(path, "wb");
    if (!file) return false;
    const bool isComplete = fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    return fclose(file) == 0 && isComplete;
}

#include <cstdint>
#include <fstream>
#include <span>
#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int count, char** words) {
    for (const char* path : std::span(words, count).subspan(1)) {
        std::ostringstream bytes;
        if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) return 1;
        LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.view().data()),
                               bytes.view().size());
    }
    return count > 1 ? 0 : 1;
}

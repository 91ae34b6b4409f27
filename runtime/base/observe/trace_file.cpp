#include "base/observe/trace_file.h"

#include "support/text.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cstring>
#include <unistd.h>

namespace brook::runtime::observe {
namespace {

constexpr size_t mostPendingBytes = 1 << 16;

std::string jsonString(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string jsonOf(const Label& label) {
    constexpr std::array categories{"call", "compile", "kernel", "transfer"};
    return concat(R"("ph":"X","cat":")", categories[static_cast<size_t>(label.kind)],
                  R"(","name":)", jsonString(label.name), R"(,"args":{"source":)",
                  jsonString(label.source), R"(,"bytes":)");
}

void appendMicroseconds(std::string& text, int64_t nanoseconds) {
    std::array<char, 24> digits{};
    nanoseconds = std::max<int64_t>(nanoseconds, 0);
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), nanoseconds / 1000).ptr);
    std::to_chars(digits.begin(), digits.end(), 1000 + nanoseconds % 1000);
    digits[0] = '.';
    text.append(digits.data(), 4);
}

} // namespace

TraceFile::TraceFile(const char* path)
    : path_(path), file_(std::fopen(path, "we")), process_(getpid()),
      ownIds_(concat(",\n{\"pid\":", process_, ",\"tid\":")),
      pending_(concat(R"([{"pid":)", process_,
                      R"(,"ph":"M","name":"process_name","args":{"name":"Brook"}})")) {
    // A buffer of the C library's would be written again by each child process.
    if (!file_ || std::setvbuf(file_, nullptr, _IONBF, 0) != 0) fail();
}

void TraceFile::nameTrack(int track, const std::string& name) {
    append(pending_, ownIds_, track, R"(,"ph":"M","name":"thread_name","args":{"name":)",
           jsonString(name), "}}");
}

void TraceFile::add(const Event& event) {
    std::string& json = event.site->json;
    if (json.empty()) json = jsonOf(*event.site->label);
    append(pending_, ownIds_, event.track, ',', json, event.bytes, "},\"ts\":");
    appendMicroseconds(pending_, event.start - origin_);
    pending_ += ",\"dur\":";
    appendMicroseconds(pending_, event.end - event.start);
    pending_ += '}';
    if (pending_.size() > mostPendingBytes) flush();
}

void TraceFile::close() {
    pending_ += "\n]\n";
    flush();
    if (file_ && std::fclose(std::exchange(file_, nullptr)) != 0) fail();
}

void TraceFile::flush() {
    if (file_ && getpid() == process_ &&
        std::fwrite(pending_.data(), 1, pending_.size(), file_) != pending_.size())
        fail();
    pending_.clear();
}

void TraceFile::fail() {
    std::fprintf(stderr, "brook: error: BRT_TRACE: cannot write '%s': %s\n", path_,
                 std::strerror(errno));
    if (file_) std::fclose(std::exchange(file_, nullptr));
}

} // namespace brook::runtime::observe

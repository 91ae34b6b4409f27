#include "driver/files.h"

#include "driver/interrupts.h"
#include "support/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace brook::driver {
namespace {

void require(std::error_code error, std::string_view action, const Path& path) {
    if (error)
        throw std::runtime_error(
            concat("cannot ", action, " '", path.string(), "': ", error.message()));
}

} // namespace

Path installation() {
    return Path(llvm::sys::fs::getMainExecutable("brcc", nullptr)).parent_path().parent_path();
}

std::string readFile(const Path& path) {
    const auto buffer = llvm::MemoryBuffer::getFile(path.string());
    require(buffer.getError(), "read", path);
    return (*buffer)->getBuffer().str();
}

Outputs::~Outputs() {
    std::error_code ignored;
    for (const Pending& file : pending_) std::filesystem::remove(file.draft, ignored);
}

Path Outputs::reserve(const Path& path) {
    if (std::filesystem::is_directory(path))
        require(std::make_error_code(std::errc::is_a_directory), "write", path);
    if (std::filesystem::is_other(std::filesystem::status(path)))
        throw std::runtime_error(concat("cannot write '", path.string(), "': it is no plain file"));
    const Uninterrupted leftovers;
    const Path draft = path.parent_path() / concat(".brcc-", llvm::sys::Process::getProcessId(),
                                                   '-', llvm::sys::Process::GetRandomNumber());
    std::error_code error;
    const llvm::raw_fd_ostream file(draft.string(), error, llvm::sys::fs::CD_CreateNew);
    require(error, "write", path);
    leftovers->paths.insert(draft);
    return pending_.emplace_back(Pending{draft, path}).draft;
}

void Outputs::add(const Path& path, std::string_view text) {
    std::error_code error;
    llvm::raw_fd_ostream file(reserve(path).string(), error, llvm::sys::fs::CD_OpenExisting);
    require(error, "write", path);
    file << text;
    file.close();
    error = file.error();
    file.clear_error();
    require(error, "write", path);
}

void Outputs::commit() {
    const Uninterrupted allOrNone;
    for (const Pending& file : pending_)
        require(llvm::sys::fs::rename(file.draft.string(), file.path.string()), "write", file.path);
    pending_.clear();
}

TemporaryFolder::TemporaryFolder() {
    const Uninterrupted leftovers;
    llvm::SmallString<128> name;
    require(llvm::sys::fs::createUniqueDirectory("brcc", name), "make a folder in", "$TMPDIR");
    path_ = name.str().str();
    leftovers->paths.insert(path_);
}

TemporaryFolder::~TemporaryFolder() {
    const Uninterrupted alone;
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace brook::driver

#include "file_access.h"

#include "support/text.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/limits.h>
#include <random>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace brook::algorithms {
namespace {

std::string describeErrno() { return std::generic_category().message(errno); }

/// Unlike `canonical`, it also follows a link to a file that is not there yet.
std::filesystem::path followLinks(std::filesystem::path path) {
    constexpr int mostLinks = 40; // As in Linux, which has refused a longer chain by now.
    for (int count = 0; count < mostLinks && is_symlink(path); ++count)
        path = path.parent_path() / read_symlink(path);
    return path;
}

} // namespace

Descriptor::~Descriptor() {
    if (number >= 0) close(number);
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    file_.number = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status{};
    if (file_.number < 0 || fstat(file_.number, &status) != 0) fail(describeErrno());
    if (!S_ISREG(status.st_mode)) fail("it is no plain file");
    size_ = status.st_size;
}

void InputFile::require(uint64_t offset, uint64_t count) const {
    if (offset > size_ || count > size_ - offset)
        fail(concat("it is cut short: it has ", counted(size_, "byte"), " of at least ",
                    offset + count));
}

Bytes InputFile::read(uint64_t offset, uint64_t count) const {
    require(offset, count);
    Bytes bytes(count);
    for (uint64_t done = 0; done < count;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(pread(file_.number, &bytes[done], count - done, offset + done));
        if (got <= 0) fail(got < 0 ? describeErrno() : "it shrank while it was read");
        done += got;
    }
    return bytes;
}

bool InputFile::startsWith(std::string_view signature) const {
    return size_ >= signature.size() &&
           std::ranges::equal(read(0, signature.size()), as_bytes(std::span(signature)));
}

void InputFile::fail(const std::string& why) const {
    throw std::runtime_error(concat("cannot read '", path_, "': ", why));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
    struct stat old{};
    const bool exists = stat(path_.c_str(), &old) == 0;
    check(exists || errno == ENOENT);
    if (exists && !S_ISREG(old.st_mode)) {
        file_.number = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
        check(file_.number >= 0);
        return;
    }
    // Renaming would replace a file that is protected against writing.
    if (exists) check(faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);
    target_ = followLinks(path_);
    std::random_device random;
    draft_ = target_.parent_path() / concat(".brook-", random(), '-', random());
    file_.number =
        open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    check(file_.number >= 0);
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t done = TEMP_FAILURE_RETRY(::write(file_.number, bytes.data(), bytes.size()));
        check(done >= 0);
        bytes = bytes.subspan(done);
    }
}

void OutputFile::commit() {
    if (draft_.empty()) return;
    copyPermissions();
    // A file system may report a lack of space only now.
    check(fsync(file_.number) == 0 || errno == EINVAL);
    check(rename(draft_.c_str(), target_.c_str()) == 0);
    draft_.clear();
}

// As far as this user may and the file system can: only root gives a file away, and FAT has no
// modes.
void OutputFile::copyPermissions() const {
    struct stat old{};
    if (stat(target_.c_str(), &old) != 0) return;
    if (fchown(file_.number, old.st_uid, old.st_gid) != 0)
        std::ignore = fchown(file_.number, -1, old.st_gid);
    constexpr const char* accessList = "system.posix_acl_access";
    Bytes list(XATTR_SIZE_MAX);
    const ssize_t length = getxattr(target_.c_str(), accessList, list.data(), list.size());
    if (length > 0)
        fsetxattr(file_.number, accessList, list.data(), length, 0);
    else
        fremovexattr(file_.number, accessList);
    fchmod(file_.number, old.st_mode & ACCESSPERMS);
}

void OutputFile::check(bool hasWorked) const {
    if (!hasWorked) fail(describeErrno());
}

void OutputFile::fail(const std::string& why) const {
    throw std::runtime_error(concat("cannot write '", path_, "': ", why));
}

} // namespace brook::algorithms

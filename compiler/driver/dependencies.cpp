#include "driver/dependencies.h"

#include "host/generated_files.h"
#include "support/text.h"

#include <set>

namespace brook::driver {
namespace {

std::string escaped(const std::string& path) {
    if (path.find_first_of("\n\r") != std::string::npos)
        throw std::runtime_error(concat("a makefile cannot name ", stringLiteral(path)));
    std::string text;
    size_t backslashes = 0;
    for (const char letter : path) {
        if (letter == ' ' || letter == '\t') text.append(backslashes + 1, '\\');
        if (letter == '#' || letter == ':') text += '\\';
        if (letter == '$') text += '$';
        backslashes = letter == '\\' ? backslashes + 1 : 0;
        text += letter;
    }
    return text;
}

// Files that brcc wrote are left out: two sources may include each other's headers.
void addIncludes(const frontend::SourceFile& file, std::set<std::string>& paths) {
    for (const frontend::SourceFile& included : file.includes) {
        if (included.isRepeat || included.text.starts_with(host::banner)) continue;
        paths.insert(escaped(included.path));
        addIncludes(included, paths);
    }
}

} // namespace

std::string dependencyRule(const Path& target, const frontend::SourceFile& source) {
    std::set<std::string> paths;
    addIncludes(source, paths);
    std::string rule = concat(escaped(target), ": ", escaped(source.path));
    for (const std::string& path : paths) append(rule, " \\\n  ", path);
    // With a rule of its own, a header that has since been deleted does not stop make.
    for (const std::string& path : paths) append(rule, '\n', path, ':');
    return rule + '\n';
}

} // namespace brook::driver

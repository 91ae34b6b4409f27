#include "codegen/cpu/llvm/link.h"

#include "ir/ir.h"
#include "support/text.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>

#include <algorithm>
#include <map>
#include <set>

LLD_HAS_DRIVER(elf)

namespace brook::cpu {
namespace {

using Elf = llvm::object::ELF64LEFile;
using module::MachineCode;

template <typename Value> Value checked(llvm::Expected<Value> result) {
    if (!result) throw ir::InternalError("bad object code: " + llvm::toString(result.takeError()));
    return std::move(*result);
}

template <typename Visit> void forEachSymbol(const Elf& file, const Visit& visit) {
    for (const Elf::Elf_Shdr& section : checked(file.sections())) {
        if (section.sh_type != llvm::ELF::SHT_SYMTAB) continue;
        const llvm::StringRef names = checked(file.getStringTableForSymtab(section));
        for (const Elf::Elf_Sym& symbol : checked(file.symbols(&section)))
            if (symbol.st_name != 0) visit(checked(symbol.getName(names)).str(), symbol);
    }
}

std::vector<std::string> importsOf(std::span<const std::string> objects) {
    std::set<std::string> names;
    for (const std::string& object : objects)
        forEachSymbol(checked(Elf::create(object)),
                      [&](const std::string& name, const Elf::Elf_Sym& symbol) {
                          if (symbol.isUndefined()) names.insert(name);
                      });
    return {names.begin(), names.end()};
}

/// One section at address 0 holds the code, its constants, and room for the stubs. No function
/// comes first, where it would share its address with the name of the whole.
std::string linkerScript(const std::vector<std::string>& imports) {
    const std::string stubs = join(imports, "", [](const std::string& name) {
        return concat('"', name, "\" = .; . += ", MachineCode::stubBytes, ";\n");
    });
    return concat("SECTIONS {\n.text 0 : {\n. += 16;\n*(.text .text.*)\n*(.rodata .rodata.*)\n",
                  ". = ALIGN(", MachineCode::alignment, ");\n", stubs,
                  "}\n.eh_frame : { *(.eh_frame) }\n/DISCARD/ : { *(.note.*) }\n}\n");
}

std::string written(const std::filesystem::path& path, std::string_view bytes) {
    std::error_code error;
    llvm::raw_fd_ostream file(path.string(), error);
    if (!error) {
        file << bytes;
        file.close();
        error = file.error();
        file.clear_error();
    }
    if (error)
        throw std::runtime_error(concat("cannot write '", path.string(), "': ", error.message()));
    return path;
}

void runLld(const std::vector<std::string>& words) {
    std::vector<const char*> arguments{"ld.lld"};
    for (const std::string& word : words) arguments.push_back(word.c_str());
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    const int status =
        lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode;
    llvm::sys::unregisterHandlers(); // lld catches signals, even those that brcc is to ignore.
    if (status != 0) throw std::runtime_error("cannot link the CPU's code: " + messages);
}

/// By the address of each function. LLVM gives all of them the usual CIE, so an FDE is its length,
/// its CIE's distance, the function's distance and size, an empty augmentation, and the
/// instructions.
std::map<uint64_t, std::string> unwindingIn(llvm::StringRef frames, uint64_t address) {
    using llvm::support::endian::read32le;
    constexpr size_t instructionsOffset = 17;
    std::map<uint64_t, std::string> unwinding;
    while (frames.size() >= 4 && read32le(frames.data()) != 0) {
        const size_t size = 4 + read32le(frames.data());
        if (read32le(frames.data() + 4) != 0)
            unwinding[address + 8 + static_cast<int32_t>(read32le(frames.data() + 8))] =
                frames.slice(instructionsOffset, size);
        frames = frames.substr(size);
        address += size;
    }
    return unwinding;
}

LinkedCode readLinked(const Elf& file, std::vector<std::string> imports) {
    LinkedCode linked;
    std::map<uint64_t, std::string> unwinding;
    for (const Elf::Elf_Shdr& section : checked(file.sections())) {
        const llvm::StringRef name = checked(file.getSectionName(section));
        const bool isWritable = (section.sh_flags & llvm::ELF::SHF_WRITE) != 0;
        if ((isWritable && name != ".dynamic") || section.sh_type == llvm::ELF::SHT_RELA ||
            section.sh_addralign > MachineCode::alignment)
            throw ir::InternalError(concat("no loader could place the section ", name));
        const llvm::StringRef bytes = llvm::toStringRef(checked(file.getSectionContents(section)));
        if (name == ".text")
            linked.code.bytes = bytes.drop_back(imports.size() * MachineCode::stubBytes);
        if (name == ".eh_frame") unwinding = unwindingIn(bytes, section.sh_addr);
    }
    forEachSymbol(file, [&](const std::string& name, const Elf::Elf_Sym& symbol) {
        if (symbol.getType() == llvm::ELF::STT_FUNC)
            linked.functions.push_back({name, static_cast<uint32_t>(symbol.st_value),
                                        static_cast<uint32_t>(symbol.st_size),
                                        unwinding[symbol.st_value]});
    });
    std::ranges::sort(linked.functions, {}, &LinkedFunction::offset);
    linked.code.imports = std::move(imports);
    return linked;
}

} // namespace

LinkedCode link(std::span<const std::string> objects, const std::filesystem::path& scratch) {
    if (objects.empty()) return {};
    const std::filesystem::path folder = std::filesystem::absolute(scratch);
    std::vector<std::string> imports = importsOf(objects);
    const std::string output = folder / "linked";
    // With -pie, lld refuses code that would run at one address only.
    std::vector<std::string> words{"-pie",
                                   "--no-dynamic-linker",
                                   "--entry=0",
                                   "--threads=1",
                                   "--no-mmap-output-file",
                                   "-o",
                                   output,
                                   "-T",
                                   written(folder / "script", linkerScript(imports))};
    for (size_t index = 0; index < objects.size(); ++index)
        words.push_back(written(folder / concat(index, ".o"), objects[index]));
    runLld(words);
    const auto file = checked(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(output)));
    return readLinked(checked(Elf::create(file->getBuffer())), std::move(imports));
}

} // namespace brook::cpu

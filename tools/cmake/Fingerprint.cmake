# Writes to OUTPUT the definition of codegen::fingerprint, a hash of the files in SOURCES.
set(hashes "")
foreach(source IN LISTS SOURCES)
    file(SHA256 ${source} hash)
    string(APPEND hashes ${hash})
endforeach()
string(SHA256 fingerprint "${hashes}")
string(SUBSTRING ${fingerprint} 0 16 fingerprint)
file(WRITE ${OUTPUT} "#include \"codegen/common/fingerprint.h\"\n"
                     "const char* const brook::codegen::fingerprint = \"${fingerprint}\";\n")

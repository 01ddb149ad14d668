// Stands in for $fopen and $fread, which in Verilator takes a lock for every byte.
#include <algorithm>
#include <cstdio>

static std::FILE* program;

extern "C" void open_program() {
    if (program) std::fclose(program);
    program = std::fopen("program", "rb");
}

extern "C" int read_command(unsigned char* command, int size) {
    int count = program ? std::fread(command, 1, size, program) : 0;
    std::reverse(command, command + size);
    return count;
}

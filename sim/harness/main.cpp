// The Verilated harness's program: cocotb's own main, or with +batch a bare clock.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "Vtop.h"
#include "Vtop___024root.h"
#include "svdpi.h"

#if WITH_COCOTB
#define main cocotb_main
#include "verilator.cpp"
#undef main
#endif

// These two stand in for $fopen and $fread, which in Verilator takes a lock for every byte.
static std::FILE* program;

extern "C" void open_program() {
    if (program) std::fclose(program);
    program = std::fopen("program", "rb");
}

extern "C" int read_command(svBitVecVal* command, int size) {
    auto* bytes = reinterpret_cast<unsigned char*>(command);
    int count = program ? std::fread(bytes, 1, size, program) : 0;
    std::reverse(bytes, bytes + size);
    return count;
}

int main(int argc, char** argv) {
#if WITH_COCOTB
    if (argc < 2 || std::strcmp(argv[1], "+batch")) return cocotb_main(argc, argv);
#endif
    VerilatedContext context;
    context.threads(1);
    context.commandArgs(argc, argv);
    Vtop top{&context};
    auto& clk = top.rootp->verify_harness__DOT__clk;
    for (top.eval(); !context.gotFinish(); top.eval()) clk ^= 1;
    top.final();
}

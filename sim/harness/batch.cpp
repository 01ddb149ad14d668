// Clocks the harness until it has finished, with no cocotb.
#include "Vtop.h"
#include "Vtop___024root.h"

int main(int argc, char** argv) {
    VerilatedContext context;
    context.threads(1);
    context.commandArgs(argc, argv);
    Vtop top{&context};
    auto& clk = top.rootp->verify_harness__DOT__clk;
    for (top.eval(); !context.gotFinish(); top.eval()) clk ^= 1;
    top.final();
}

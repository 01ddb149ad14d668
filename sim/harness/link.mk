# One translation unit, since parsing Verilator's headers is most of a small build.
include Vtop.mk

OPT_GLOBAL = -O0
MODEL = $(foreach part,$(VM_FAST) $(VM_SLOW),-include $(part).cpp)
ifeq ($(WITH_COCOTB),1)
LDLIBS += -Wl,-rpath,$(abspath ../libs) -L../libs -lcocotbvpi_verilator
endif

harness.o: ../main.cpp
	$(CXX) $(OPT_FAST) $(CXXFLAGS) $(CPPFLAGS) -DWITH_COCOTB=$(WITH_COCOTB) $(MODEL) -c $< -o $@

harness: harness.o $(VK_GLOBAL_OBJS)
	$(LINK) $(LDFLAGS) $^ $(LDLIBS) $(CFG_LDLIBS_THREADS) -o $@

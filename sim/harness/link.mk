# Two programs from one Verilated harness: one that clocks it alone, and one under cocotb.
include Vtop.mk

OPT_GLOBAL = -O0
MODEL = reader.o $(VK_OBJS) $(VK_GLOBAL_OBJS)

batch: batch.o $(MODEL)
	$(LINK) $(LDFLAGS) $^ $(LDLIBS) $(CFG_LDLIBS_THREADS) -o $@

cocotb: verilator.o $(MODEL)
	$(LINK) $(LDFLAGS) $^ -Wl,-rpath,$(abspath ../libs) -L../libs -lcocotbvpi_verilator \
	    $(LDLIBS) $(CFG_LDLIBS_THREADS) -o $@

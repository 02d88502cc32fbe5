# A driver for the real Level Zero loader. It needs Intel's headers, so `doubles` leaves it out.

levelzero_double := $(doubles)/libze_double.so

$(levelzero_double): $(call double_objects,$(addprefix levelzero/,\
  driver kernels lists memory pocl unused)) $(gpu_machine) \
  $(patsubst %,$(BUILD)/obj/src/base/%.o,blob error file process)
	@mkdir -p $(@D)
	$(link) $(shared) -Wl,-z,defs -o $@ $^ -l:libOpenCL.so.1 -ldl

# HIP on an NVIDIA GPU, through AMD's own mapping, as an installation for ROCM_PATH. It needs the
# CUDA toolkit and the headers of ROCm 5 (libamdhip64-dev), so `doubles` leaves it out.

CUDA_HOME ?= /usr/local/cuda
HIP_INCLUDE ?= /usr/include

$(BUILD)/hip-on-nvidia/lib/libamdhip64.so.5: $(wildcard spec/doubles/nvidia/*.[ch]) src/backend/hip/functions.h
	@mkdir -p $(@D)
	$(CC) -shared -fPIC -O2 -fms-extensions -Wno-deprecated-declarations -Isrc \
	  -isystem $(CUDA_HOME)/include -idirafter $(HIP_INCLUDE) -Wl,-soname,$(@F) -o $@ \
	  $(filter %.c,$^) -L$(CUDA_HOME)/lib64 -L$(CUDA_HOME)/lib64/stubs \
	  -Wl,-rpath,$(CUDA_HOME)/lib64 -lcudart -lnvrtc -lcuda

# Three installations of ROCm, for ROCM_PATH. In the first, hiprtc is inside the runtime.

rocm = $(doubles)/rocm$1/lib
hip_runtime := $(call double_objects,hip/runtime) $(gpu_machine)
hip_compiler := $(call double_objects,hip/hiprtc) $(gpu_compiler)

doubles: $(foreach major,5 6 7,$(call rocm,$(major))/libamdhip64.so.$(major)) \
  $(foreach major,6 7,$(call rocm,$(major))/libhiprtc.so.$(major))

define link_rocm
@mkdir -p $(@D) && ln -sfn ../../device $(@D)/device
$(link) $(shared) $(c_language) -DROCM=$(subst .,,$(suffix $@)) -Wl,-soname,$(@F) \
  -o $@ $(filter-out $(gpu_device),$^) -ldl
endef

$(call rocm,5)/libamdhip64.so.5: $(hip_compiler) $(gpu_device)
$(foreach major,5 6 7,$(call rocm,$(major))/libamdhip64.so.$(major)): \
  spec/doubles/hip/properties.c $(hip_runtime)
	$(link_rocm)

$(foreach major,6 7,$(call rocm,$(major))/libhiprtc.so.$(major)): $(hip_compiler) $(gpu_device)
	$(link_rocm)

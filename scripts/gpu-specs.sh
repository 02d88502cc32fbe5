# The specs that scripts/test-gpu and scripts/sanitize-gpu run on a real GPU.
# shellcheck shell=bash disable=SC2034

specs_for_any_gpu=(spec/{language,conformance,property}/*_spec.lua spec/vendor/binding_spec.lua
  spec/imaging/tracking_spec.lua)

specs_for_cuda=(spec/vendor/routines_spec.lua spec/graph/native_spec.lua spec/backend/batch_spec.lua
  spec/sdr_results/devices_spec.lua "${specs_for_any_gpu[@]}")

-- The routines as calls of OpenBLAS, cuBLAS, cuSOLVER, hipBLAS and CLBlast, with the parameters of
-- portable.lua. All but CBLAS and CLBlast are column-major, and so see each matrix transposed.

-- {T}, {t} and {S} are the element type and its letter. {flag?yes:no} chooses by the form, and
-- {alpha} is a scalar as the library takes it.
local CALLS = {}

CALLS.gemm = {
  openblas = [[
    cblas_{t}gemm(CblasRowMajor, Cblas{transpose_a?:No}Trans, Cblas{transpose_b?:No}Trans,
      m, n, k, {alpha}, a, ld(a), b, ld(b), {beta}, c, ld(c))]],
  cublas = [[
    cublas{S}gemm_v2(handle, CUBLAS_OP_{transpose_b?T:N}, CUBLAS_OP_{transpose_a?T:N},
      n, m, k, {alpha}, b, ld(b), a, ld(a), {beta}, c, ld(c))]],
  clblast = [[
    CLBlast{S}gemm(CLBlastLayoutRowMajor, CLBlastTranspose{transpose_a?Yes:No},
      CLBlastTranspose{transpose_b?Yes:No}, (size_t)m, (size_t)n, (size_t)k,
      alpha, a, 0, ld(a), b, 0, ld(b), beta, c, 0, ld(c), &stream, NULL)]],
}

CALLS.syrk = {
  openblas = [[
    cblas_{t}syrk(CblasRowMajor, Cblas{upper?Upper:Lower}, Cblas{transpose?:No}Trans,
      n, k, {alpha}, a, ld(a), {beta}, c, ld(c))]],
  cublas = [[
    cublas{S}syrk_v2(handle, CUBLAS_FILL_MODE_{upper?LOWER:UPPER}, CUBLAS_OP_{transpose?N:T},
      n, k, {alpha}, a, ld(a), {beta}, c, ld(c))]],
  clblast = [[
    CLBlast{S}syrk(CLBlastLayoutRowMajor, CLBlastTriangle{upper?Upper:Lower},
      CLBlastTranspose{transpose?Yes:No}, (size_t)n, (size_t)k,
      alpha, a, 0, ld(a), beta, c, 0, ld(c), &stream, NULL)]],
}

CALLS.trsm = {
  openblas = [[
    cblas_{t}trsm(CblasRowMajor, Cblas{right?Right:Left}, Cblas{upper?Upper:Lower},
      Cblas{transpose?:No}Trans, Cblas{unit?:Non}Unit, m, n, {alpha}, a, ld(a), b, ld(b))]],
  cublas = [[
    cublas{S}trsm_v2(handle, CUBLAS_SIDE_{right?LEFT:RIGHT}, CUBLAS_FILL_MODE_{upper?LOWER:UPPER},
      CUBLAS_OP_{transpose?T:N}, CUBLAS_DIAG_{unit?:NON_}UNIT, n, m, {alpha}, a, ld(a), b, ld(b))]],
}

CALLS.axpy = { openblas = "cblas_{t}axpy(count(y), {alpha}, x, 1, y, 1)" }

CALLS.dot = {
  openblas = "*out = cblas_{t}dot(count(x), x, 1, y, 1)",
  cublas = [[
    cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
    cublas{S}dot_v2(handle, count(x), x, 1, y, 1, out)]],
  clblast = "CLBlast{S}dot(count(x), out, 0, x, 0, 1, y, 0, 1, &stream, NULL)",
}

CALLS.potrf = {
  openblas = "{t}potrf_(&'{upper?L:U}', &n, a, &ld(a), info, (size_t)1)",
  cusolver = [[
    int size;
    cusolverDn{S}potrf_bufferSize(handle, CUBLAS_FILL_MODE_{upper?LOWER:UPPER}, n, a, ld(a), &size);
    {T} work[size];
    cusolverDn{S}potrf(handle, CUBLAS_FILL_MODE_{upper?LOWER:UPPER}, n, a, ld(a), work, size, info)
  ]],
}

-- LU is not symmetric under transposition, so it is done on a column-major copy.
local CUSOLVER_GETRF = [[
  {T} copy[count(a)];
  int size;
  cusolverDn{S}getrf_bufferSize(handle, m, n, copy, m, &size);
  {T} work[size];
  cublas{S}geam(blas, CUBLAS_OP_T, CUBLAS_OP_T, m, n, &({T})1, a, ld(a), &({T})0, a, ld(a),
    copy, m);
  cusolverDn{S}getrf(handle, m, n, copy, m, work, %s, info);
  cublas{S}geam(blas, CUBLAS_OP_T, CUBLAS_OP_T, n, m, &({T})1, copy, m, &({T})0, copy, m, a, ld(a))
]]

CALLS.getrf = {
  openblas = [[
    {T} copy[count(a)];
    cblas_{t}omatcopy(CblasRowMajor, CblasTrans, m, n, ({T})1, a, ld(a), copy, m);
    {t}getrf_(&m, &n, copy, &m, pivots, info);
    cblas_{t}omatcopy(CblasRowMajor, CblasTrans, n, m, ({T})1, copy, m, a, ld(a))]],
  cusolver = CUSOLVER_GETRF:format("pivots"),
}

CALLS.getrf_unpivoted = { cusolver = CUSOLVER_GETRF:format("NULL") }

local BACKENDS = { openblas = "openmp", cublas = "cuda", cusolver = "cuda", clblast = "opencl" }
local LETTERS = { float = "s", double = "d" }
local FROM_DEVICE = "cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);"

local function expand(template, library, element, form, indirect)
  local mark = library == "cublas" and (indirect and "" or "&") or (indirect and "*" or "")
  local letter = LETTERS[element]
  local words = { T = element, t = letter, S = letter:upper() }
  words.alpha, words.beta = mark .. "alpha", mark .. "beta"
  local text = template:gsub("{(%a+)}", words):gsub("{([%w_]+)%?(.-):(.-)}", function(flag, yes, no)
    return form[flag] and yes or no
  end)
  return library == "cublas" and indirect and FROM_DEVICE .. text or text
end

-- hipBLAS has cuBLAS's functions and constants, under its own names.
local function for_hipblas(call)
  return (call:gsub("cublas(%w+)_v2", "hipblas%1"):gsub("CUBLAS_", "HIPBLAS_"))
end

---The keys of iris.kernel that give a routine its vendors' versions.
---@param routine string
---@param element string
---@param form table<string, boolean>
---@param indirect? boolean whether the scalars are in DMEMs, which CLBlast cannot take
---@return table
return function(routine, element, form, indirect)
  local versions = {}
  for library, template in pairs(CALLS[routine] or {}) do
    if not (indirect and library == "clblast") then
      local call = expand(template, library, element, form, indirect)
      versions[BACKENDS[library]] = { library = library, call = call }
      if library == "cublas" then
        versions.hip = { library = "hipblas", call = for_hipblas(call) }
      end
    end
  end
  return versions
end

-- Dense linear algebra on tiles, which docs/linalg.md describes. The modules below it are private.
require "iris.luajit"

local cholesky = require "iris.linalg.cholesky"
local elementwise = require "iris.linalg.elementwise"
local lu = require "iris.linalg.lu"
local products = require "iris.linalg.products"
local triangular = require "iris.linalg.triangular"

---@class iris.linalg
local linalg = {
  add = elementwise.add,
  axpy = elementwise.axpy,
  dot = elementwise.dot,
  gemm = products.gemm,
  syrk = products.syrk,
  trsm = triangular.trsm,
  cholesky = cholesky,
  lu = lu.lu,
  solve = lu.solve,
}

return linalg

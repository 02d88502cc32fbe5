local files = require "spec.support.files"
local shell = require "spec.support.shell"

local SOURCES = "spec/acc/translate/"

describe("iris acc", function()
  local folder

  setup(function()
    folder = files.temp_dir()
  end)

  teardown(function()
    files.remove(folder)
  end)

  local function acc(words)
    return shell.run(shell.extended({ shell.interpreter, "bin/iris", "acc", "-O0" }, words))
  end

  local function build(name, words)
    local result = acc(shell.extended({ "-o", folder .. "/" .. name }, words))
    assert.equal(0, result.status, result.stderr)
    return result.stderr
  end

  local function run(name, archs)
    return shell.run({ folder .. "/" .. name }, { env = { IRIS_ARCHS = archs or "openmp" } })
  end

  local function assert_same_as_plain(name, words)
    shell.output(
      shell.extended(shell.extended({ "cc", "-w", "-o", folder .. "/plain" }, words), { "-lm" })
    )
    local expected = shell.output({ folder .. "/plain" })
    assert.equal("", build(name, shell.extended({ "--emit" }, words)))
    for archs in (os.getenv("TEST_ARCHS") or "openmp"):gmatch("[^:]+") do
      assert.same({ status = 0, stdout = expected, stderr = "" }, run(name, archs))
    end
  end

  local function emitted(name, pattern)
    for _, file in ipairs(files.list(folder .. "/" .. name .. ".acc")) do
      if file:find(pattern) then
        return files.read(("%s/%s.acc/%s"):format(folder, name, file))
      end
    end
  end

  it("takes macros, structs, enums, array parameters and routines in other files", function()
    assert_same_as_plain("language", {
      SOURCES .. "language.c",
      SOURCES .. "routines.c",
      "-I" .. SOURCES .. "include",
      "-DSIZE=9",
    })
    local host, kernel = emitted("language", "^language.host.c$"), emitted("language", "rows.*cl$")
    assert.matches("#include <stdio.h>", host, 1, true)
    assert.not_matches("fprintf", host)
    assert.matches("const char *UNALIASED table_base", kernel, 1, true)
    assert.matches("global char *UNALIASED out_base", kernel, 1, true)
  end)

  it("takes nests, reductions, atomics and code between loops", function()
    assert_same_as_plain("loops", { SOURCES .. "loops.c" })
    local nest = emitted("loops", "nest.*cl$")
    assert.matches("k_turn = get_global_id(0)", nest, 1, true)
    assert.matches("i_turn = get_global_id(2)", nest, 1, true)
  end)

  it("reduces members, keeps temporaries apart, and passes scalars along a queue", function()
    assert_same_as_plain("results", { SOURCES .. "results.c" })
    assert.matches("reduction(+: tally_sum_)", emitted("results", "members.*openmp"), 1, true)
  end)

  it("takes a pointer past an array for its end, and stops if another starts there", function()
    assert_same_as_plain("ends", { SOURCES .. "ends.c" })
    local result = shell.run({ folder .. "/ends", "with a neighbour" })
    assert.matches("ends.c:11: error: end may mean the end of one array", result.stderr, 1, true)
    assert.same({ 1, "" }, { result.status, result.stdout })
  end)

  it("follows the specifications on scalars, and stops at a section with gaps", function()
    build("scalars", { SOURCES .. "scalars.c" })
    local result = run("scalars")
    assert.equal("1 2 2 1 3 7\n", result.stdout)
    assert.matches("scalars.c:30: error: table[0:2][1:2] is not contiguous", result.stderr, 1, true)
    assert.equal(1, result.status)
  end)

  it("says why a loop runs in order, and is silent on those that it proves independent", function()
    local notes = {}
    local messages = build("dependence.o", { "-c", SOURCES .. "dependence.c" })
    for line, text in messages:gmatch("%.c:(%d+): note: ([^\n]*)") do
      notes[tonumber(line)] = text
    end
    local number = 0
    for line in files.read(SOURCES .. "dependence.c"):gmatch("([^\n]*)\n") do
      number = number + 1
      local reason = line:match("for .*/%* (.*) %*/")
      assert.matches(reason or "none", notes[number] or "none", 1, true, line)
    end
  end)

  it("links objects, and reads a file with a byte-order mark, CRLF and an odd name", function()
    local lines = {
      "\239\187\191int twice(int x) {",
      "#pragma acc serial \\",
      "  copy(x)",
      "x *= 2; return x; }",
    }
    files.write(folder .. "/it's 100% é.c", table.concat(lines, "\r\n"))
    files.write(folder .. "/main.c", "int twice(int); int main(void) { return twice(21); }")
    build("twice.o", { "-c", folder .. "/it's 100% é.c" })
    build("linked", { folder .. "/main.c", folder .. "/twice.o", "-lm" })
    assert.equal(42, run("linked").status)
  end)

  -- Each has a directive, which is on line 3, and a statement, which is on line 4.
  for _, case in ipairs({
    { "acc host_data use_device(p)", ";", "3: the directive `host_data` is not supported" },
    { "acc parallel deviceptr(p)", ";", "3: the clause `deviceptr` is not supported" },
    { "acc routine(reads) seq bind(elsewhere)", ";", "3: the clause `bind` is not supported" },
    { "acc parallel copy(p)", ";", "3: p needs a length" },
    { "acc parallel copy(p[0:missing])", ";", "3:%d+: error: use of undeclared identifier" },
    { "acc parallel copy(p[0.5:n])", ";", "3: a section's bound must be an integer, and `0.5`" },
    { "acc update self(p[n][:1e3])", ";", "3: a section's bound must be an integer, and `1e3`" },
    { "omp target map(p[0:p + n])", ";", "3: a section's bound must be an integer" },
    { "acc parallel loop", "while (n) n--;", "3: a `for` loop must follow" },
    { "acc data copy(p[0:n])", "return;", "4: `return` cannot leave" },
    { "acc kernels", "*p = n * 2.0L;", "4: the type long double is not supported" },
    { "acc kernels", "rows[0][0] = 1;", "4: a pointer that is stored in an array" },
    { "acc serial", "{ struct { int *q; } s, t; s = t; }", "4: a struct that holds a pointer" },
    { "acc serial copy(sized)", "sized[0] = global++;", "3: sized needs a length" },
    { "acc serial", "*p = elsewhere();", "4: elsewhere cannot be called on a device" },
    { "acc serial", "*p = reads();", "1: a routine cannot use global" },
    { "omp target", '{ _Pragma("omp critical") n++; }', "4: `critical` is not supported" },
  }) do
    it(("refuses `%s` on `%s`, with the file and line"):format(case[1], case[2]), function()
      local text = "int global, elsewhere(void); int reads(void) { return global; }\n"
        .. "void f(int n, double *p, double **rows, int sized[global]) {\n#pragma %s\n%s\n}\n"
      files.write(folder .. "/bad.c", text:format(case[1], case[2]))
      local result = acc({ "-c", folder .. "/bad.c", "-o", folder .. "/bad.o" })
      assert.matches("bad%.c:" .. case[3], result.stderr)
      assert.equal(1, result.status)
      assert.is_nil(io.open(folder .. "/bad.o"))
    end)
  end

  it("takes any name for a source, the program and TMPDIR", function()
    local name = [[-a "b" it's $(c) é\n]]
    local dir = files.make_dir(folder .. "/" .. name)
    local source = "int main(void) { int x = 21;\n#pragma acc serial copy(x)\nx *= 2;\nreturn x; }"
    files.write(dir .. "/" .. name .. ".c", source)
    local argv = { "iris", "acc", "--emit", "--output=" .. name, "--", name .. ".c" }
    shell.output(argv, { cwd = dir, env = { TMPDIR = dir } })
    assert.equal(42, run(name .. "/" .. name).status)
  end)

  it("keeps the old program when linking fails", function()
    files.write(folder .. "/lone.c", "int absent(void); int main(void) { return absent(); }")
    local result = acc({ folder .. "/lone.c", "-o", files.write(folder .. "/kept", "old") })
    assert.matches("cannot build", result.stderr)
    assert.equal("old", files.read(folder .. "/kept"))
  end)

  it("refuses an expression that nests too deeply, before clang has printed it", function()
    local source = "void f(int i) {\n#pragma acc serial\ni = i" .. ("+i"):rep(6000) .. "; }"
    local result = acc({ files.write(folder .. "/deep.c", source), "-o", folder .. "/deep" })
    assert.matches("deep.c: statements or expressions nest too deeply", result.stderr)
  end)

  it("does not write over a source", function()
    local result = acc({ folder .. "/main.c", "-o", folder .. "/main.c" })
    assert.matches("it is also an input", result.stderr)
  end)
end)

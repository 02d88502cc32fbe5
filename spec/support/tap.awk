# Reports on one test process, from its TAP output and its exit `status`, and appends
# "passed failed skipped" to the file `counts`.

/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0; has_plan = 1; next }
/^ok( |$)/ && toupper($0) ~ /# *SKIP/ { skipped++; skips = skips "    " $0 "\n"; next }
/^ok( |$)/ { passed++; last = $0; next }
/^not ok( |$)/ { failed++ }
{ details = details "    " $0 "\n" }

# What went wrong with the process itself, beyond the failures that it reported.
function accident(ran) {
  if (status == 124) return "timed out"
  if (status > 128 && !(has_plan && failed)) return "was killed by signal " (status - 128)
  if (status != 0 && !failed) return "exited with status " status
  if (!has_plan) return "ended without a TAP plan (1..N)"
  if (ran != planned) return "planned " planned " tests and ran " ran
  if (ran == 0) return "ran no test"
  return ""
}

END {
  cause = accident(passed + failed + skipped)
  if (cause != "") {
    failed++
    details = details "    the process " cause (last == "" ? "" : ", after: " last) "\n"
  }
  printf "%-4s %s (%d of %d, %d s)\n", failed ? "FAIL" : "ok", name, passed,
    passed + failed + skipped, seconds
  printf "%s%s", skips, failed ? details : ""
  print passed + 0, failed + 0, skipped + 0 >> counts
}

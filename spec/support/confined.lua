-- Tests of a process that cannot write: each is skipped, with the reason, where that cannot be had.
-- The test is given a function that wraps a command.
local files = require "spec.support.files"
local shell = require "spec.support.shell"

local confined = {}

-- Root obeys permissions once it lacks this capability, and can still read a checkout of its own.
local function obeying_modes(argv)
  local is_root = shell.output { "id", "-u" } == "0\n"
  local drop = { "setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override" }
  return shell.extended(is_root and drop or {}, argv)
end

-- Only the command sees the small disk. The folder's files are put on it first, and are taken back.
local ON_FULL_DISK = [[
  disk=$1 && shift && mkdir "$disk.real" && mount --bind "$disk" "$disk.real" &&
    mount -t tmpfs -o size=256k,mode=700 full "$disk" && cp -a "$disk.real/." "$disk" || exit
  head -c "${ROOM:-0}" /dev/zero >"$disk/.room"
  cat /dev/zero >"$disk/.filler" 2>/dev/null
  rm "$disk/.room" && cd "$disk" && "$@"
  status=$?
  rm "$disk/.filler" && find "$disk.real" -mindepth 1 -delete && cp -a "$disk/." "$disk.real"
  umount "$disk.real" && rmdir "$disk.real" && exit $status]]

-- The command runs in `disk`, which has no room but the bytes in the variable ROOM.
local function on_full_disk(disk, argv)
  return shell.extended({ "unshare", "-rm", "sh", "-c", ON_FULL_DISK, "sh", disk }, argv)
end

local function definer(reason, confine, probe)
  local is_possible
  return function(it, pending, name, test)
    if is_possible == nil then
      local dir = files.temp_dir()
      local result = shell.run(probe(files.make_dir(dir .. "/folder")))
      files.remove(dir)
      is_possible = result.stdout == "refused\n"
    end
    if not is_possible then
      return pending(("%s (%s)"):format(name, reason))
    end
    it(name, function()
      test(confine)
    end)
  end
end

local function try_to_write(folder)
  return { "sh", "-c", 'cp /etc/passwd "$0/file" || echo refused', folder }
end

confined.it_obeying_modes = definer(
  "setpriv cannot make root obey permissions here",
  obeying_modes,
  function(folder)
    shell.output { "chmod", "a-w", folder }
    return obeying_modes(try_to_write(folder))
  end
)

confined.it_on_full_disk = definer(
  "unshare cannot mount a small disk here",
  on_full_disk,
  function(folder)
    return on_full_disk(folder, try_to_write(folder))
  end
)

return confined

-- -@meta-- The types of what a Lua policy is given.docs / policies.md describes
                                                               them.

                                                           -- -@class iris.policy.Device
    : iris.Device-- -
    @field queued integer-- - @field busy_seconds number-- -
    @field free_memory integer

    -- -
    @class iris.policy.Argument-- - @field name string
    ? -- -@field kind "buffer" | "scalar" |
          "scratch" -- -@field bytes integer-- - @field value iris.Element
    ? -- -@field id integer
    ? -- -@field mode iris.Mode
    ? -- -@field shape integer[]
    ? -- -@field first integer[]
    ? -- -@field tile integer[]
          ?

          -- -@class iris.policy.Task-- - @field number integer-- - @field name string
              ? -- -@field kernel string
                    ? -- -@field range integer[]-- - @field items integer-- -
                          @field priority integer-- - @field meta table-- - @field options table-- -
                          @field args iris.policy.Argument[]-- -
                          @field arg fun(self
                                         : iris.policy.Task, which
                                         : string | integer)
                : iris.policy.Argument
                    ? -- -@field missing_bytes fun(self
                                                   : iris.policy.Task, device
                                                   : iris.policy.Device)
                    : integer-- - @field predicted_seconds fun(self
                                                               : iris.policy.Task, device
                                                               : iris.policy.Device)
              : number-- - @field predecessor_devices fun(self
                                                          : iris.policy.Task)
          : iris.policy.Device[]

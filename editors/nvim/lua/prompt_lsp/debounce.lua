local DELAY_MS = 30

--- Gives a function that runs `action` soon, once for all the calls until then.
---@param action fun()
---@return fun()
return function(action)
  local is_pending = false
  return function()
    if not is_pending then
      is_pending = true
      vim.defer_fn(function()
        is_pending = false
        action()
      end, DELAY_MS)
    end
  end
end

-- Says how the server is, which sample a prompt has, and what of it is not checked.
local buffers = require('prompt_lsp.buffers')
local server = require('prompt_lsp.server')

local M = {}

--- The words for a prompt, in a status line or above its preview.
---@param status prompt_lsp.Status|prompt_lsp.Answer
---@return string
function M.summary(status)
  local parts = { status.engine }
  parts[#parts + 1] = status.key
  parts[#parts + 1] = status.sample
  parts[#parts + 1] = status.gap and (status.engine and 'names not checked' or 'prompt not checked')
  return table.concat(parts, ' · ')
end

---@param buffer integer
---@return string
function M.line(buffer)
  local status = buffers.status(buffer)
  if status then
    return M.summary(status)
  end
  return server.is_starting(server.root(buffer)) and 'prompt-lsp: starting' or ''
end

--- Says why something is not checked, and offers the next step and the samples.
---@param buffer integer
function M.offer(buffer)
  local status = buffers.status(buffer) or { role = 'unclaimed' }
  local gap, choices = status.gap, {}
  if gap and gap.step then
    local function run()
      require('prompt_lsp.edits').take_next_step(buffer, status.key)
    end
    table.insert(choices, { title = gap.step, run = run })
  end
  for _, name in ipairs(buffers.all_samples(buffer)) do
    local function run()
      server.choose_sample(name)
    end
    table.insert(choices, { title = 'Use the sample ' .. name, run = run })
  end
  local title = M.line(buffer) .. (gap and ': ' .. gap.reason or '')
  if #choices == 0 then
    return vim.notify(title ~= '' and title or 'No prompt is known here.')
  end
  local function format_item(choice)
    return choice.title
  end
  vim.ui.select(choices, { prompt = title, format_item = format_item }, function(choice)
    if choice then
      choice.run()
    end
  end)
end

return M

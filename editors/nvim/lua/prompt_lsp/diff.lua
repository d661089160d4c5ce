-- Shows how a prompt's rendered text differs from that at HEAD, in a tab page in diff mode.
local buffers = require('prompt_lsp.buffers')
local server = require('prompt_lsp.server')

local M = {}

local NO_PROMPT = 'prompt-lsp knows no prompt here. `prompt-lsp doctor FILE` says why.'

---@param side {text: string?, error: string?}? A new prompt has none at HEAD.
---@return string
local function text_of(side)
  return side and (side.text or ('⟦fails to render: %s⟧'):format(side.error)) or ''
end

--- Opens a window that takes part in the diff of its tab page.
---@param opener string The command that makes the window.
---@param title string
---@param text string
local function open_side(opener, title, text)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, '\n', { plain = true }))
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, 'wipe'
  vim.keymap.set('n', 'q', '<Cmd>tabclose<CR>', { buffer = buffer, desc = 'Close the diff' })
  vim.cmd(('%s sbuffer %d'):format(opener, buffer))
  vim.cmd.diffthis()
  -- A paragraph of a prompt is often one long line.
  vim.wo[0][0].wrap = true
  vim.wo[0][0].winbar = title:gsub('%%', '%%%%')
end

--- Compares the prompt at the cursor.
---@param source integer
function M.open(source)
  local client, status = server.client(server.root(source)), buffers.status(source)
  if not (client and status and status.sample) then
    return vim.notify(NO_PROMPT, vim.log.levels.WARN)
  end
  local name = status.key or vim.fs.basename(vim.api.nvim_buf_get_name(source))
  local place = { uri = vim.uri_from_bufnr(source), key = status.key }
  server.execute(client, 'prompt-lsp.diff', place, function(failure, change)
    if not change then
      local message = failure and 'prompt-lsp: ' .. failure.message or NO_PROMPT
      return vim.notify(message, vim.log.levels.WARN)
    end
    local before, after = text_of(change.before), text_of(change.after)
    if before == change.after.text then
      return vim.notify(('prompt-lsp: %s renders as it does at HEAD.'):format(name))
    end
    open_side('tab', name .. (change.before and ' at HEAD' or ' is new'), before)
    open_side('rightbelow vertical', ('%s now · %s'):format(name, change.sample), after)
  end)
end

return M

-- The commands and events of the plugin. The other modules load when they are first needed.
local M = {}

---@param typed string
---@return string[]
local function complete_sample(typed)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, require('prompt_lsp.preview').samples_of(vim.api.nvim_get_current_buf()))
end

---@param call {args: string}
local function open_preview(call)
  local preview, buffer = require('prompt_lsp.preview'), vim.api.nvim_get_current_buf()
  local samples = preview.samples_of(buffer)
  if vim.list_contains(samples, call.args) then
    require('prompt_lsp.server').choose_sample(call.args)
  elseif call.args ~= '' and #samples > 0 then
    local message = 'prompt-lsp: there is no sample `%s`; there are: %s'
    return vim.notify(message:format(call.args, table.concat(samples, ', ')), vim.log.levels.WARN)
  end
  preview.open(buffer)
end

local function create_commands()
  vim.api.nvim_create_user_command('PromptPreview', open_preview, {
    nargs = '?',
    complete = complete_sample,
    desc = 'Show the rendered prompt in a split',
  })

  vim.api.nvim_create_user_command('PromptDiff', function()
    require('prompt_lsp.diff').open(vim.api.nvim_get_current_buf())
  end, { desc = 'Compare the rendered prompt with that at HEAD' })

  vim.api.nvim_create_user_command('PromptStatus', function()
    require('prompt_lsp.status').offer(vim.api.nvim_get_current_buf())
  end, { desc = 'Say what is not checked, and offer the next step and the samples' })

  vim.api.nvim_create_user_command('PromptBuildParsers', function()
    require('prompt_lsp.treesitter').build()
    require('prompt_lsp.buffers').track_all()
  end, { desc = 'Build the tree-sitter parsers for prompt templates' })
end

--- Runs `callback` whenever the server's answers may have changed.
---@param group integer
---@param callback fun()
function M.on_change(group, callback)
  -- `LspNotify` follows each edit that the server is sent, in whichever buffer.
  local events = { 'LspNotify', 'DiagnosticChanged', 'FocusGained' }
  vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  vim.api.nvim_create_autocmd(
    'User',
    { group = group, pattern = 'PromptLspSample', callback = callback }
  )
end

local function create_events()
  local group = vim.api.nvim_create_augroup('prompt_lsp', {})
  -- `vim.lsp.enable` waits for a filetype, which many prompts never get.
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufEnter' }, {
    group = group,
    callback = vim.schedule_wrap(function(event)
      require('prompt_lsp.buffers').track(event.buf)
    end),
  })
  -- A changed config can claim other files.
  vim.api.nvim_create_autocmd({ 'BufWritePost', 'FocusGained' }, {
    group = group,
    callback = function()
      require('prompt_lsp.buffers').track_all()
    end,
  })
  local refresh = require('prompt_lsp.debounce')(function()
    require('prompt_lsp.buffers').refresh_shown()
  end)
  M.on_change(group, refresh)
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI' }, {
    group = group,
    callback = function(event)
      if (vim.b[event.buf].prompt_lsp or {}).role == 'shared' then
        refresh()
      end
    end,
  })
end

--- A few words for a status line, or none if the current buffer has no prompt.
---@return string
function M.statusline()
  return require('prompt_lsp.status').line(vim.api.nvim_get_current_buf())
end

local is_registered = false

--- Creates the commands and events, once.
function M.register()
  if is_registered or vim.fn.has('nvim-0.11') == 0 then
    return
  end
  is_registered = true
  create_commands()
  create_events()
  vim.schedule(function()
    require('prompt_lsp.buffers').track_all()
  end)
end

return M

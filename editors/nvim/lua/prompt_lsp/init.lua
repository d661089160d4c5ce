-- The commands and events of the plugin. The other modules load when they are first needed.
local M = {}

---@param typed string
---@return string[]
local function complete_sample(typed)
  local source = require('prompt_lsp.preview').source_of(vim.api.nvim_get_current_buf())
  local status = require('prompt_lsp.buffers').status(source)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, status and status.samples or {})
end

local function create_commands()
  vim.api.nvim_create_user_command('PromptPreview', function(call)
    local preview = require('prompt_lsp.preview')
    local sample = call.args ~= '' and call.args or nil
    preview.open(preview.source_of(vim.api.nvim_get_current_buf()), sample)
  end, { nargs = '?', complete = complete_sample, desc = 'Show the rendered prompt in a split' })

  vim.api.nvim_create_user_command('PromptBuildParsers', function()
    require('prompt_lsp.treesitter').build()
    require('prompt_lsp.buffers').track_all()
  end, { desc = 'Build the tree-sitter parsers for prompt templates' })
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

-- `:checkhealth prompt_lsp`
local server = require('prompt_lsp.server')
local treesitter = require('prompt_lsp.treesitter')

local M = {}

local function check_server()
  vim.health.start('Server')
  if server.is_enabled() then
    vim.health.ok('It is enabled.')
  else
    vim.health.warn('It is not enabled.', "Call vim.lsp.enable('prompt_lsp').")
  end
  local missing, command = server.missing_program(), vim.lsp.config[server.name].cmd
  if missing then
    local advice = 'Put prompt-lsp on PATH, or set `cmd`: :help prompt-lsp-setup'
    vim.health.error(('Cannot run `%s`.'):format(missing), advice)
  elseif type(command) == 'table' then
    vim.health.ok('The program is ' .. vim.fn.exepath(command[1]))
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = server.name })) do
    local count = vim.tbl_count(client.attached_buffers)
    vim.health.info(('It runs in %s. Attached buffers: %d'):format(client.root_dir, count))
  end
end

local function check_parsers()
  vim.health.start('Tree-sitter highlighting (optional)')
  local grammars = treesitter.grammars()
  if #grammars == 0 then
    vim.health.info('It needs a whole clone of the repository, with grammar/.')
  end
  for _, grammar in ipairs(grammars) do
    if treesitter.is_built(grammar) then
      vim.health.ok(grammar .. ' is built.')
    else
      vim.health.info(grammar .. ' is not built. Run :PromptBuildParsers')
    end
  end
end

function M.check()
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('The plugin needs Neovim 0.11 or later.')
  end
  check_server()
  check_parsers()
end

return M

-- The commands that ask the server for an edit, and apply it.
local server = require('prompt_lsp.server')

local M = {}

---@param client vim.lsp.Client
---@param command string
---@param argument table
---@param on_applied? fun(edit: lsp.WorkspaceEdit)
local function apply(client, command, argument, on_applied)
  local params = { command = command, arguments = { argument } }
  client:request('workspace/executeCommand', params, function(failure, edit)
    if not edit or edit == vim.NIL then
      local message = failure and failure.message or 'There is nothing to change here.'
      return vim.notify('prompt-lsp: ' .. message, vim.log.levels.WARN)
    end
    vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
    if on_applied then
      on_applied(edit)
    end
  end)
end

--- A code action starts this, since in a source file the rename key is the language's own.
---@param client vim.lsp.Client
---@param value {uri: string, position: lsp.Position, name: string}
function M.rename_at(client, value)
  vim.ui.input({ prompt = 'New name: ', default = value.name }, function(name)
    if name and name ~= '' and name ~= value.name then
      local argument = { uri = value.uri, position = value.position, newName = name }
      apply(client, 'prompt-lsp.renameValue', argument)
    end
  end)
end

--- Edits the config so that more of a prompt is checked, and shows it for the user to write.
---@param buffer integer
---@param key string?
function M.take_next_step(buffer, key)
  local client = server.client(server.root(buffer))
  if not client then
    return
  end
  apply(
    client,
    'prompt-lsp.nextStep',
    { uri = vim.uri_from_bufnr(buffer), key = key },
    function(edit)
      local changes = edit.documentChanges
      local uri = changes and changes[#changes].textDocument.uri or next(assert(edit.changes))
      local config = vim.uri_to_bufnr(assert(uri))
      if vim.fn.bufwinid(config) == -1 then
        vim.api.nvim_open_win(config, true, { split = 'below' })
      end
    end
  )
end

return M

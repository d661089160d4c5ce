-- A folder that joins the runtime path after start-up does not have its `plugin/` files run.
require('prompt_lsp').register()

---@type vim.lsp.Config
return {
  cmd = { 'prompt-lsp' },
  -- This never gives Neovim a root, because only the server knows which buffers to attach.
  root_dir = function(buffer)
    require('prompt_lsp.buffers').track(buffer)
  end,
  commands = {
    ['prompt-lsp.openPreview'] = function(command)
      local uri = command.arguments[1] --[[@as string]]
      local key = command.arguments[2] --[[@as string?]]
      require('prompt_lsp.preview').open(vim.uri_to_bufnr(uri), key)
    end,
    ['prompt-lsp.renameAt'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('prompt_lsp.edits').rename_at(client, command.arguments[1] --[[@as table]])
    end,
  },
}

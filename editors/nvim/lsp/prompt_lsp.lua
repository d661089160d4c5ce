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
    ['prompt-lsp.openPreview'] = function(command, context)
      local target = (command.arguments or {})[1] --[[@as {uri: string, sample: string?}?]]
      local buffer = target and vim.uri_to_bufnr(target.uri) or context.bufnr
      require('prompt_lsp.preview').open(buffer, target and target.sample)
    end,
  },
}

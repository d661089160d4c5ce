-- Loads the plugin, and gives what a test needs. The arguments are its folder and the server.
local plugin, server = arg[1], arg[2]
local M = { patience = 30000 }

function M.wait_for(what, condition)
  if not vim.wait(M.patience, condition, 10) then
    local findings = vim.tbl_map(function(it)
      return it.message
    end, vim.diagnostic.get())
    local state = vim.inspect({ status = vim.b.prompt_lsp, findings = findings })
    error(('waited in vain for %s, with %s'):format(what, state))
  end
end

function M.expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect({ actual = actual, expected = expected }))
end

function M.text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
end

function M.write(buffer, line)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, { line })
end

-- With 0 in place of the real number, a request does not send pending edits first.
function M.edit(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  return vim.api.nvim_get_current_buf()
end

function M.wait_for_findings(buffer, count)
  M.wait_for(count .. ' findings', function()
    local clients = vim.lsp.get_clients({ bufnr = buffer, name = 'prompt_lsp' })
    return #vim.diagnostic.get(buffer) == count and #clients == 1
  end)
  return vim.diagnostic.get(buffer)
end

function M.finish()
  M.expect(vim.v.errmsg, '')
  local client = vim.lsp.get_clients({ name = 'prompt_lsp' })[1]
  client:stop()
  M.wait_for('the server to exit', function()
    return vim.lsp.get_client_by_id(client.id) == nil
  end)
  io.stdout:write('done')
end

vim.opt.runtimepath:append(plugin)
vim.cmd.runtime('plugin/prompt_lsp.lua')
vim.env.PATH = vim.fs.dirname(server) .. ':' .. vim.env.PATH
vim.lsp.enable('prompt_lsp')

return M

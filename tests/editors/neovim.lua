-- One editing session in Neovim 0.11 or later. The arguments are the server and a prompt.
local server, prompt = arg[1], arg[2]
local patience = 30000

local function wait_for(what, condition)
  assert(vim.wait(patience, condition, 10), 'waited in vain for ' .. what)
end

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect({ actual = actual, expected = expected }))
end

local exit_code
vim.filetype.add({ extension = { hbs = 'handlebars' } })
vim.lsp.config('prompt-lsp', {
  cmd = { server },
  filetypes = { 'handlebars' },
  root_markers = { 'prompt-lsp.toml' },
  on_exit = function(code)
    exit_code = code
  end,
})
vim.lsp.enable('prompt-lsp')
vim.cmd.edit(vim.fn.fnameescape(prompt))
-- With 0 in place of the real number, a request does not send pending edits first.
local buffer = vim.api.nvim_get_current_buf()

wait_for('a finding', function()
  return #vim.diagnostic.get(buffer) > 0
end)
local findings = vim.diagnostic.get(buffer)
local finding = findings[1]
expect({ #findings, finding.code }, { 1, 'unknown-variable' })
expect(vim.api.nvim_buf_get_text(buffer, 0, finding.col, 0, finding.end_col, {}), { 'titel' })

local client = vim.lsp.get_clients({ bufnr = buffer })[1]
local function request_at(method, row, column)
  vim.api.nvim_win_set_cursor(0, { row, column })
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local response = assert(client:request_sync(method, params, patience, buffer))
  return assert(response.result, vim.inspect(response))
end

local hover = request_at('textDocument/hover', 2, 3).contents.value
assert(hover:find('Version 42 of it', 1, true), hover)

vim.api.nvim_buf_set_text(buffer, 0, finding.col, 0, finding.end_col, { 'ti' })
local items = request_at('textDocument/completion', 1, finding.col + 2)
local title = vim.iter(items):find(function(item)
  return item.label == 'title'
end)
assert(title, vim.inspect(items))
vim.lsp.util.apply_text_edits({ title.textEdit }, buffer, client.offset_encoding)
expect(vim.api.nvim_buf_get_lines(buffer, 0, 1, true), { '🙂 {{issue.title}}' })

wait_for('the finding to go', function()
  return #vim.diagnostic.get(buffer) == 0
end)

client:stop()
wait_for('the server to exit', function()
  return exit_code ~= nil
end)
expect(exit_code, 0)
io.stdout:write('done')

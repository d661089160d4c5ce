-- One editing session in a Python project with no config.
local session = dofile(vim.fs.dirname(arg[0]) .. '/session.lua')
local edit, expect, text_of = session.edit, session.expect, session.text_of
local wait_for, wait_for_findings = session.wait_for, session.wait_for_findings

local function wait_for_status(text)
  wait_for(text, function()
    return require('prompt_lsp').statusline() == text
  end)
end

local function replace(buffer, old, new)
  local text = text_of(buffer):gsub(vim.pesc(old), new)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, '\n'))
end

local function move_to(text)
  assert(vim.fn.search([[\V]] .. text, 'cw') > 0, text)
  vim.cmd.doautocmd('CursorMoved')
end

local sent = {}
vim.api.nvim_create_autocmd('LspNotify', {
  callback = function(event)
    table.insert(sent, vim.inspect(event.data.params))
  end,
})

-- A prompt that a call renders is checked, and the status tells of the start.
local prompt = edit('prompts/answer.j2')
local first_status
vim.schedule(function()
  first_status = require('prompt_lsp').statusline()
end)
assert(wait_for_findings(prompt, 1)[1].message:find('qestion', 1, true))
expect(first_status, 'prompt-lsp: starting')
replace(prompt, 'qestion', 'question')
wait_for_findings(prompt, 0)
vim.cmd.write({ mods = { silent = true } })

-- The preview outlasts its prompt's buffer, and an edit of the call is held against the closed file.
vim.cmd.PromptPreview()
local preview = vim.api.nvim_win_get_buf(vim.fn.win_getid(2))
local function wait_for_preview(text)
  wait_for(text, function()
    return text_of(preview) == text
  end)
end
wait_for_preview('You are a support agent. Answer: Why?')
local app = edit('app.py')
vim.cmd.bwipeout(prompt)
wait_for_findings(app, 0)
replace(app, 'Why?', 'How?')
wait_for_preview('You are a support agent. Answer: How?')
replace(app, 'question=', 'query=')
wait_for('the finding in the closed prompt', function()
  return #vim.diagnostic.get(vim.fn.bufadd('prompts/answer.j2')) > 0
end)
replace(app, 'query=', 'question=')
wait_for_findings(app, 0)
vim.api.nvim_buf_delete(preview, {})

-- Rename, symbols and folds are left to the server of the language.
for _, method in ipairs({ 'rename', 'documentSymbol', 'foldingRange' }) do
  expect(vim.lsp.get_clients({ bufnr = app, method = 'textDocument/' .. method }), {})
end
expect(#vim.lsp.get_clients({ bufnr = app, method = 'textDocument/hover' }), 1)

-- A prompt in a string has colours, a status and a preview, which follows the cursor.
local function coloured_names()
  local namespace = vim.api.nvim_get_namespaces()['prompt_lsp.placeholders']
  local marks = vim.api.nvim_buf_get_extmarks(app, namespace, 0, -1, { details = true })
  return vim
    .iter(marks)
    :map(function(mark)
      local row, column, details = mark[2], mark[3], mark[4]
      local text = vim.fn.getbufoneline(app, row + 1):sub(column + 1, details.end_col)
      return details.hl_group == 'PromptPlaceholderName' and text or nil
    end)
    :totable()
end
wait_for('the colours', function()
  return vim.deep_equal(coloured_names(), { 'text', 'draft' })
end)
move_to('{text}')
wait_for_status('python-format · SUMMARY · generated')
vim.cmd.PromptPreview()
preview = vim.api.nvim_win_get_buf(vim.fn.win_getid(2))
wait_for_preview('You are a careful editor. 🙂 Shorten this.')
move_to('{draft}')
wait_for_preview('You are a strict reviewer. Judge sample draft.')

-- Where names are not checked, the next step declares them.
wait_for_status('python-format · REVIEW · generated · names not checked')
vim.ui.select = function(choices, _, on_choice)
  on_choice(choices[1])
end
vim.cmd.PromptStatus()
wait_for('the config', function()
  return text_of(0):find('variables = ["draft"]', 1, true) ~= nil
end)
vim.cmd('silent write | close')
vim.api.nvim_set_current_win(vim.fn.bufwinid(app))
wait_for_status('python-format · REVIEW · generated')

-- A code action at the call renames a value there and in the prompt.
vim.ui.input = function(_, on_input)
  on_input('passage')
end
move_to('text=')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return vim.tbl_get(action, 'command', 'command') == 'prompt-lsp.renameAt'
  end,
})
wait_for('the rename', function()
  return text_of(app):find('{passage}.*passage=') ~= nil
end)

-- Dotenv files stay in the editor, and a file that only sounds like one does not.
for _, name in ipairs({ '.env', '.env.local', 'prod.ENV', 'env.test', 'a.env.dev', '.envrc' }) do
  session.write(edit(name), 'KEY=hunter2')
end
session.write(edit('env.j2'), 'harmless')
wait_for('the other file', function()
  return table.concat(sent):find('harmless', 1, true) ~= nil
end)
expect(table.concat(sent):find('hunter2', 1, true), nil)

session.finish()

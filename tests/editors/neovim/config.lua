-- One editing session in a project with a config.
local session = dofile(vim.fs.dirname(arg[0]) .. '/session.lua')
local edit, expect, text_of = session.edit, session.expect, session.text_of
local wait_for, wait_for_findings = session.wait_for, session.wait_for_findings
local patience, write = session.patience, session.write

-- One server has the whole folder, and does not attach to a web page.
local unrelated = edit('website/page.hbs')
local prompt = edit('bot/prompts/é [a]+b.hbs')
local finding = wait_for_findings(prompt, 1)[1]
local client = vim.lsp.get_clients({ bufnr = prompt })[1]
expect(
  { client.id, #vim.lsp.get_clients(), #vim.lsp.get_clients({ bufnr = unrelated }) },
  { 1, 1, 0 }
)
expect(finding.code, 'unknown-variable')
expect(vim.api.nvim_buf_get_text(prompt, 0, finding.col, 0, finding.end_col, {}), { 'titel' })

-- Hover and completion.
local function request_at(method, row, column)
  vim.api.nvim_win_set_cursor(0, { row, column })
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local response = assert(client:request_sync(method, params, patience, prompt))
  return assert(response.result, vim.inspect(response))
end
local hover = request_at('textDocument/hover', 2, 3).contents.value
assert(hover:find('About Crash', 1, true), hover)
vim.api.nvim_buf_set_text(prompt, 0, finding.col, 0, finding.end_col, { 'ti' })
local items = request_at('textDocument/completion', 1, finding.col + 2)
local title = vim.iter(items.items or items):find(function(item)
  return item.label == 'title'
end)
vim.lsp.util.apply_text_edits({ title.textEdit }, prompt, client.offset_encoding)
expect(vim.api.nvim_buf_get_lines(prompt, 0, 1, true), { '🙂 {{issue.title}}' })
wait_for_findings(prompt, 0)

-- The preview follows the template, a partial with no filetype, and an unsaved sample.
local samples = vim.fn.getcompletion('PromptPreview ', 'cmdline')
expect({ #samples, samples[3] }, { 3, 'no issue' })
vim.cmd.PromptPreview()
local window = vim.fn.win_getid(2)
local preview = vim.api.nvim_win_get_buf(window)
local function wait_for_preview(text)
  wait_for(text, function()
    return text_of(preview) == text
  end)
end
local function bar()
  return vim.api.nvim_eval_statusline(vim.wo[window].winbar, { maxwidth = 500 }).str
end
wait_for_preview('🙂 Crash\nAbout Crash\n')
assert(bar():find('handlebars · ' .. samples[1], 1, true), bar())
write(prompt, '🙂 {{issue.title}} {{> sign}}.')
wait_for_preview('🙂 Crash Bye.\n')
local partial = edit('bot/partials/sign')
wait_for_findings(partial, 0)
expect(vim.bo[partial].filetype, '')
write(partial, 'Ciao')
wait_for('the partial', function()
  return vim.startswith(text_of(preview), '🙂 Crash Ciao')
end)
local sample = edit('bot/samples/a%{1+1}.json')
write(sample, '{"issue": {"title": "Hang"}}')
write(prompt, '🙂 {{issue.title}}')
wait_for_preview('🙂 Hang\n')
expect({ #vim.lsp.get_clients({ bufnr = sample }), vim.fn.maparg('K', 'n') }, { 0, '' })

-- The bytes of a binary file are not sent, so the server goes on.
vim.cmd.edit('++bin bot/logo.png')
local is_tracked = false
vim.schedule(function()
  is_tracked = true
end)
wait_for('the binary file', function()
  return is_tracked
end)
write(prompt, '🙂 {{issue.title}}!')
wait_for_preview('🙂 Hang!\n')

-- A value is marked, and leads to its tag.
local marks = vim.api.nvim_buf_get_extmarks(preview, -1, 0, -1, { details = true })
expect({ marks[1][3], marks[1][4].end_col, marks[1][4].hl_group }, { 5, 9, 'PromptPreviewValue' })
vim.api.nvim_set_current_win(window)
vim.api.nvim_win_set_cursor(window, { 1, 6 })
vim.api.nvim_feedkeys(vim.keycode('<CR>'), 'x', false)
expect({ vim.api.nvim_get_current_buf(), vim.api.nvim_win_get_cursor(0) }, { prompt, { 1, 5 } })

-- A broken template keeps the last good text.
write(prompt, '{{#if issue}}')
wait_for('the error', function()
  return vim.wo[window].winbar:find('DiagnosticError') ~= nil
end)
expect(text_of(preview), '🙂 Hang!\n')
write(prompt, '# Title {{issue.title}}')

-- The sample that the command picks rules hovers too, and outlasts a restart.
vim.cmd.PromptPreview(samples[2])
wait_for_preview('# Title Leak\n')
hover = request_at('textDocument/hover', 1, 17).contents.value
assert(hover:find('Leak', 1, true), hover)
client:stop()
wait_for('the server to exit', function()
  return vim.lsp.get_client_by_id(client.id) == nil
end)
vim.cmd.doautocmd('FocusGained')
wait_for_findings(prompt, 0)
write(prompt, '# Again {{issue.title}}')
wait_for_preview('# Again Leak\n')

-- A broken sample names its file, shows no other sample's text, and spares the others.
write(sample, '{"issue":')
wait_for('the edit of the sample', function()
  return bar():find('names not checked', 1, true) ~= nil
end)
vim.cmd.PromptPreview(samples[1])
wait_for('the broken sample', function()
  return text_of(preview) == '' and bar():find('a%{1+1}.json:', 1, true) ~= nil
end)
vim.cmd.PromptPreview(samples[2])
wait_for_preview('# Again Leak\n')
write(sample, '{"issue": {"title": "Hang"}}')

-- A quick fix, and a jump to a partial.
write(prompt, '{{issue.titel}} {{> sign}}')
wait_for_findings(prompt, 1)
vim.api.nvim_win_set_cursor(0, { 1, 9 })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
wait_for('the fix', function()
  return text_of(prompt) == '{{issue.title}} {{> sign}}'
end)
vim.api.nvim_win_set_cursor(0, { 1, 21 })
vim.lsp.buf.definition()
wait_for('the jump', function()
  return vim.api.nvim_get_current_buf() == partial
end)
vim.api.nvim_set_current_buf(prompt)
write(prompt, '# Title {{issue.title}}')

-- Tree-sitter highlights the tags, and Markdown between them.
vim.cmd.PromptBuildParsers()
wait_for('the highlighter', function()
  return vim.treesitter.highlighter.active[prompt] ~= nil
end)
vim.treesitter.highlighter.active[prompt].tree:parse(true)
local function language_at(column)
  return vim.treesitter.get_captures_at_pos(prompt, 0, column)[1].lang
end
expect({ language_at(3), language_at(11) }, { 'markdown', 'prompt_handlebars' })

-- Dotprompt needs no config, and its preview names each message.
local chat = edit('bot/chat.prompt')
wait_for_findings(chat, 0)
vim.cmd.PromptPreview()
wait_for('the roles', function()
  local buffer = vim.fn.bufnr('prompt-preview://*chat.prompt')
  local found = vim.inspect(vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true }))
  return found:find('[system · ≈ 3 tokens]', 1, true) ~= nil
end)

vim.cmd.checkhealth('prompt_lsp')
wait_for('the health report', function()
  return text_of(0):find('handlebars is built', 1, true) ~= nil
end)
assert(not text_of(0):find('ERROR') and not text_of(0):find('WARNING'), text_of(0))

session.finish()

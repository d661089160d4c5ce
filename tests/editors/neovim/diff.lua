-- Compares a prompt with its last commit.
local session = dofile(vim.fs.dirname(arg[0]) .. '/session.lua')
local expect, wait_for = session.expect, session.wait_for

local prompt = session.edit('greet.prompt')
wait_for('the status', function()
  return (vim.b[prompt].prompt_lsp or {}).sample ~= nil
end)

-- With no change there is only a message.
local said
vim.notify = function(message)
  said = message
end
vim.cmd.PromptDiff()
wait_for('the message', function()
  return said == 'prompt-lsp: greet.prompt renders as it does at HEAD.'
end)

-- An edit counts at once, before it is saved.
session.write(prompt, 'Thank {{name}}.')
vim.cmd.PromptDiff()
wait_for('the diff', function()
  return vim.fn.tabpagenr() == 2
end)
local sides = vim.tbl_map(function(window)
  return { vim.wo[window].diff, session.text_of(vim.api.nvim_win_get_buf(window)) }
end, vim.api.nvim_tabpage_list_wins(0))
expect(sides, { { true, 'Greet sample name.\n' }, { true, 'Thank sample name.\n' } })

vim.cmd.normal('q')
expect({ vim.fn.tabpagenr('$'), vim.api.nvim_get_current_buf(), vim.wo.diff }, { 1, prompt, false })

session.finish()

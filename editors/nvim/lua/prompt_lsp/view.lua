-- Draws a preview: its text, its marks and its window bar.
local M = {}

local NAMESPACE = vim.api.nvim_create_namespace('prompt_lsp.preview')
local MESSAGES = vim.api.nvim_create_namespace('prompt_lsp.messages')
local GROUPS = { value = 'PromptPreviewValue', ['stand-in'] = 'PromptPreviewStandIn' }

---@class prompt_lsp.Region
---@field kind 'value'|'block'|'partial'|'stand-in'
---@field range lsp.Range
---@field origin lsp.Location?

---@class prompt_lsp.Answer
---@field engine string
---@field key string?
---@field samples string[]
---@field sample string?
---@field gap {reason: string, step: string?}?
---@field tokens integer?
---@field text string?
---@field regions prompt_lsp.Region[]?
---@field messages {role: string, range: lsp.Range, tokens: integer}[]?
---@field error {message: string, location: lsp.Location?}?

---@class prompt_lsp.View
---@field buffer integer
---@field title string
---@field subject string? The key and the sample that the text belongs to.
---@field encoding 'utf-8'|'utf-16'|'utf-32'
---@field origins table<integer, lsp.Location> The tag of each mark. Inner marks have higher ids.
---@field error_location lsp.Location?

---@param view prompt_lsp.View
---@return lsp.Location?
local function origin_at_cursor(view)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local cursor, options = { row - 1, column }, { overlap = true, details = true }
  local marks = vim.api.nvim_buf_get_extmarks(view.buffer, NAMESPACE, cursor, cursor, options)
  local innermost = 0
  for _, mark in ipairs(marks) do
    local id, details = mark[1], assert(mark[4])
    if view.origins[id] and not (details.end_row == row - 1 and details.end_col == column) then
      innermost = math.max(innermost, id)
    end
  end
  return view.origins[innermost]
end

--- In 0.11, `vim.lsp.util.show_document` fails if there is no word under the cursor.
---@param location lsp.Location
---@param encoding 'utf-8'|'utf-16'|'utf-32'
local function go_to(location, encoding)
  local buffer, position = vim.uri_to_bufnr(location.uri), location.range.start
  vim.cmd("normal! m'")
  vim.bo[buffer].buflisted = true
  vim.api.nvim_win_set_buf(0, buffer)
  local row = math.min(position.line + 1, vim.api.nvim_buf_line_count(buffer))
  local column = vim.str_byteindex(vim.fn.getline(row), encoding, position.character, false)
  vim.api.nvim_win_set_cursor(0, { row, column })
  vim.cmd('normal! zv')
end

---@param view prompt_lsp.View
---@param source integer
local function jump(view, source)
  local location = view.error_location or origin_at_cursor(view)
  if not location then
    return
  end
  -- The tag's file must not take the preview's window.
  local window = vim.fn.win_findbuf(vim.uri_to_bufnr(location.uri))[1]
    or vim.fn.win_findbuf(source)[1]
    or vim.fn.win_getid(vim.fn.winnr('#'))
  if window == 0 or window == vim.api.nvim_get_current_win() then
    window = vim.api.nvim_open_win(view.buffer, false, { split = 'left' })
  end
  vim.api.nvim_set_current_win(window)
  go_to(location, view.encoding)
end

---@param source integer
---@return prompt_lsp.View
function M.create(source)
  vim.api.nvim_set_hl(0, GROUPS.value, { link = 'DiffAdd', default = true })
  vim.api.nvim_set_hl(0, GROUPS['stand-in'], { link = 'DiffChange', default = true })
  local buffer = vim.api.nvim_create_buf(false, true)
  local view = { buffer = buffer, title = 'Preview', encoding = 'utf-16', origins = {} }
  vim.api.nvim_buf_set_name(buffer, 'prompt-preview://' .. vim.api.nvim_buf_get_name(source))
  local options = vim.bo[buffer]
  options.modeline, options.modifiable, options.undolevels = false, false, -1
  options.bufhidden, options.filetype = 'wipe', 'promptpreview'
  vim.keymap.set('n', '<CR>', function()
    jump(view, source)
  end, { buffer = buffer, desc = 'Jump to the tag that made this text' })
  vim.keymap.set('n', 'q', '<Cmd>quit<CR>', { buffer = buffer, desc = 'Close the preview' })
  return view
end

--- Opens a split for the view, unless this tab page has one.
---@param view prompt_lsp.View
function M.reveal(view)
  if vim.fn.bufwinid(view.buffer) == -1 then
    local window = vim.api.nvim_open_win(view.buffer, false, { split = 'right' })
    vim.wo[window][0].wrap = true
    vim.wo[window][0].linebreak = true
    vim.wo[window][0].conceallevel = 3
    vim.wo[window][0].concealcursor = 'n'
  end
end

--- In a window bar, `%` starts an item, and an item can run an expression.
---@param text string
---@return string
local function as_bar_text(text)
  return (vim.fn.strcharpart((text:gsub('%c', ' ')), 0, 200):gsub('%%', '%%%%'))
end

---@param view prompt_lsp.View
---@param message string?
local function draw_bar(view, message)
  local bar = ' ' .. as_bar_text(view.title)
  if message then
    bar = '%#DiagnosticError# ' .. as_bar_text(message) .. '%* ·' .. bar
  end
  for _, window in ipairs(vim.fn.win_findbuf(view.buffer)) do
    vim.wo[window][0].winbar = bar .. '%<'
  end
end

--- Splits at the line ends of LSP, which positions count.
---@param text string
---@return string[]
local function lines_of(text)
  return vim.split((text:gsub('\r\n?', '\n')), '\n', { plain = true })
end

---@param view prompt_lsp.View
---@param answer prompt_lsp.Answer
local function draw_text(view, answer)
  local lines = lines_of(answer.text)
  vim.api.nvim_buf_clear_namespace(view.buffer, NAMESPACE, 0, -1)
  vim.api.nvim_buf_clear_namespace(view.buffer, MESSAGES, 0, -1)
  vim.bo[view.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(view.buffer, 0, -1, true, lines)
  vim.bo[view.buffer].modifiable = false

  ---@param position lsp.Position
  local function column(position)
    return vim.str_byteindex(lines[position.line + 1], view.encoding, position.character, false)
  end
  view.origins = {}
  for id, region in ipairs(answer.regions) do
    local from, to = region.range.start, region.range['end']
    view.origins[id] = region.origin
    vim.api.nvim_buf_set_extmark(view.buffer, NAMESPACE, from.line, column(from), {
      id = id,
      end_row = to.line,
      end_col = column(to),
      hl_group = GROUPS[region.kind],
    })
  end

  -- The markers between messages are not sent, so a heading takes their place.
  local last = { line = 0, character = 0 }
  for _, message in ipairs(answer.messages or {}) do
    local from = message.range.start
    local heading = ('[%s · ≈ %d tokens] '):format(message.role, message.tokens)
    vim.api.nvim_buf_set_extmark(view.buffer, MESSAGES, last.line, column(last), {
      end_row = from.line,
      end_col = column(from),
      conceal = '',
    })
    vim.api.nvim_buf_set_extmark(view.buffer, MESSAGES, from.line, column(from), {
      virt_text = { { heading, 'Title' } },
      virt_text_pos = 'inline',
    })
    last = message.range['end']
  end
end

---@param view prompt_lsp.View
---@param answer prompt_lsp.Answer
---@param encoding 'utf-8'|'utf-16'|'utf-32'
function M.show(view, answer, encoding)
  local parts = { require('prompt_lsp.status').summary(answer) }
  parts[#parts + 1] = answer.tokens and ('≈ %d tokens'):format(answer.tokens)
  view.title, view.encoding = table.concat(parts, ' · '), encoding
  -- Text may outlast an error, but never stand under the name of another prompt or sample.
  local subject = vim.inspect({ answer.key, answer.sample })
  if answer.error and subject ~= view.subject then
    draw_text(view, vim.tbl_extend('force', answer, { text = '', regions = {} }))
  end
  view.subject = subject
  if answer.error then
    return M.show_error(view, answer.error.message, answer.error.location)
  end
  view.error_location = nil
  draw_text(view, answer)
  draw_bar(view)
end

--- Keeps the last good text.
---@param view prompt_lsp.View
---@param message string
---@param location lsp.Location?
function M.show_error(view, message, location)
  view.error_location = location
  draw_bar(view, message)
end

return M

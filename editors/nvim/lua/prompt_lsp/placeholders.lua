-- Colours the placeholders in the strings of a source or data file, over its own colours.
local server = require('prompt_lsp.server')

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace('prompt_lsp.placeholders')
local GROUPS = { tag = 'PromptPlaceholderTag', name = 'PromptPlaceholderName' }
--- Above the semantic tokens of the language's own server, which colour the whole string.
local PRIORITY = vim.hl.priorities.semantic_tokens + 10

---@param buffer integer
---@param placeholders {range: lsp.Range, kind: 'tag'|'name'}[]
---@param encoding 'utf-8'|'utf-16'|'utf-32'
local function draw(buffer, placeholders, encoding)
  vim.api.nvim_set_hl(0, GROUPS.tag, { link = 'Special', default = true })
  vim.api.nvim_set_hl(0, GROUPS.name, { link = 'Identifier', default = true })
  vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  ---@param position lsp.Position
  local function column(position)
    local line = vim.api.nvim_buf_get_lines(buffer, position.line, position.line + 1, false)[1]
    return vim.str_byteindex(line or '', encoding, position.character, false)
  end
  for _, placeholder in ipairs(placeholders) do
    local from, to = placeholder.range.start, placeholder.range['end']
    vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, from.line, column(from), {
      end_row = to.line,
      end_col = column(to),
      hl_group = GROUPS[placeholder.kind],
      priority = placeholder.kind == 'name' and PRIORITY + 1 or PRIORITY,
      strict = false,
    })
  end
end

--- Without a client, takes the colours away.
---@param buffer integer
---@param client vim.lsp.Client?
function M.colour(buffer, client)
  if not client then
    return vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  end
  local tick, file = vim.b[buffer].changedtick, { uri = vim.uri_from_bufnr(buffer) }
  server.execute(client, 'prompt-lsp.placeholders', file, function(failure, placeholders)
    -- The edit that made this answer stale brings another.
    if not failure and vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick then
      draw(buffer, placeholders or {}, client.offset_encoding)
    end
  end)
end

return M

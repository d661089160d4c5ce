-- Keeps each preview split in step with its template.
local server = require('prompt_lsp.server')
local view = require('prompt_lsp.view')

local M = {}

local DELAY_MS = 30

---@class prompt_lsp.Preview
---@field source integer The template's buffer.
---@field view prompt_lsp.View
---@field sample string? The sample that the user chose.
---@field requests integer Only the answer to the last request is shown.

---@type table<integer, prompt_lsp.Preview> By the template's buffer.
local previews = {}

---@param source integer
---@return vim.lsp.Client?
local function client_of(source)
  return vim.lsp.get_clients({ name = server.name, bufnr = source })[1]
end

---@param preview prompt_lsp.Preview
local function refresh(preview)
  if previews[preview.source] ~= preview then
    return
  end
  local client = client_of(preview.source)
  if not client then
    return view.show_error(preview.view, 'The template is closed, or no longer claimed.')
  end
  preview.requests = preview.requests + 1
  local request = preview.requests
  local function on_answer(failure, answer)
    if previews[preview.source] ~= preview or request ~= preview.requests then
      return
    end
    if answer then
      view.show(preview.view, answer, client.offset_encoding)
    else
      view.show_error(preview.view, failure and failure.message or 'The file is not claimed.')
    end
  end
  server.execute(client, 'prompt-lsp.preview', preview.source, preview.sample, on_answer)
end

---@param source integer
---@return prompt_lsp.Preview
local function create(source)
  local preview = { source = source, view = view.create(source), requests = 0 }
  local group = vim.api.nvim_create_augroup('prompt_lsp.preview.' .. source, {})
  local is_pending = false
  -- `LspNotify` follows each edit that the server is sent, in whichever buffer.
  vim.api.nvim_create_autocmd({ 'LspNotify', 'DiagnosticChanged', 'FocusGained' }, {
    group = group,
    callback = function()
      if not is_pending then
        is_pending = true
        vim.defer_fn(function()
          is_pending = false
          refresh(preview)
        end, DELAY_MS)
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufUnload', {
    group = group,
    buffer = preview.view.buffer,
    callback = function()
      previews[source] = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  return preview
end

--- Opens the preview of a template, or gives the open one another sample.
---@param source integer
---@param sample string?
function M.open(source, sample)
  if not client_of(source) then
    local message = 'prompt-lsp does not claim this file. `prompt-lsp doctor FILE` says why.'
    return vim.notify(message, vim.log.levels.WARN)
  end
  previews[source] = previews[source] or create(source)
  previews[source].sample = sample
  view.reveal(previews[source].view)
  refresh(previews[source])
end

--- The template that a preview buffer shows. Any other buffer stands for itself.
---@param buffer integer
---@return integer
function M.source_of(buffer)
  for source, preview in pairs(previews) do
    if preview.view.buffer == buffer and vim.api.nvim_buf_is_valid(source) then
      return source
    end
  end
  return buffer
end

return M

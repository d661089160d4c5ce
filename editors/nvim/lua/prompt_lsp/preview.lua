-- Keeps each preview split in step with its prompt.
local buffers = require('prompt_lsp.buffers')
local debounce = require('prompt_lsp.debounce')
local server = require('prompt_lsp.server')
local view = require('prompt_lsp.view')

local M = {}

--- It names its file by URI, and so outlives the file's buffer.
---@class prompt_lsp.Preview
---@field uri string
---@field key string? Names a prompt that is only a part of the file.
---@field followed string? The key at the file's cursor. The preview moves on only when that does.
---@field root string?
---@field source integer The file's buffer.
---@field view prompt_lsp.View
---@field samples string[]
---@field requests integer Only the answer to the last request is shown.

---@type table<string, prompt_lsp.Preview> By URI.
local previews = {}

---@param preview prompt_lsp.Preview
local function follow_cursor(preview)
  local status = vim.api.nvim_buf_is_loaded(preview.source) and buffers.status(preview.source)
  if status and status.key and status.key ~= preview.followed then
    preview.key, preview.followed = status.key, status.key
  end
end

---@param preview prompt_lsp.Preview
local function refresh(preview)
  if previews[preview.uri] ~= preview then
    return
  end
  local client = server.client(preview.root)
  if not client then
    return view.show_error(preview.view, 'The server is not running.')
  end
  follow_cursor(preview)
  preview.requests = preview.requests + 1
  local request, place = preview.requests, { uri = preview.uri, key = preview.key }
  server.execute(client, 'prompt-lsp.preview', place, function(failure, answer)
    if previews[preview.uri] ~= preview or request ~= preview.requests then
      return
    end
    if answer then
      preview.samples = answer.samples
      view.show(preview.view, answer, client.offset_encoding)
    else
      view.show_error(preview.view, failure and failure.message or 'This is no longer a prompt.')
    end
  end)
end

---@param source integer
---@return prompt_lsp.Preview
local function create(source)
  local uri = vim.uri_from_bufnr(source)
  local preview =
    { uri = uri, source = source, view = view.create(source), samples = {}, requests = 0 }
  local group = vim.api.nvim_create_augroup('prompt_lsp.preview.' .. preview.view.buffer, {})
  local on_change = debounce(function()
    refresh(preview)
  end)
  require('prompt_lsp').on_change(group, on_change)
  vim.api.nvim_create_autocmd(
    'User',
    { group = group, pattern = 'PromptLspStatus', callback = on_change }
  )
  vim.api.nvim_create_autocmd('BufUnload', {
    group = group,
    buffer = preview.view.buffer,
    callback = function()
      previews[uri] = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  return preview
end

---@param buffer integer
---@return prompt_lsp.Preview?
local function shown_in(buffer)
  return vim.iter(vim.tbl_values(previews)):find(function(preview)
    return preview.view.buffer == buffer
  end)
end

--- Opens the preview of the prompt with this key, or else of the one at the cursor.
---@param source integer
---@param key string?
function M.open(source, key)
  if shown_in(source) then
    return
  end
  local status, uri = buffers.status(source), vim.uri_from_bufnr(source)
  if not (status and status.sample) then
    local message = 'prompt-lsp knows no prompt here. `prompt-lsp doctor FILE` says why.'
    return vim.notify(message, vim.log.levels.WARN)
  end
  local preview = previews[uri] or create(source)
  previews[uri] = preview
  preview.source, preview.root = source, server.root(source)
  preview.key, preview.followed = key or status.key, status.key
  view.reveal(preview.view)
  refresh(preview)
end

--- The samples of the prompt that a buffer holds or previews.
---@param buffer integer
---@return string[]
function M.samples_of(buffer)
  local preview = shown_in(buffer)
  return preview and preview.samples or buffers.all_samples(buffer)
end

return M

-- Sends a buffer's text to the server without attaching to it, so that unsaved edits of a config,
-- schema or source file count. Attaching would set the buffer's `K`, 'omnifunc' and 'tagfunc'.
local is_dotenv = require('prompt_lsp.dotenv')

local M = {}

local DELAY_MS = 150
--- The server's limit for a file.
local MAX_BYTES = 8 * 1024 * 1024
local LINE_ENDS = { unix = '\n', dos = '\r\n', mac = '\r' }

---@class prompt_lsp.Mirror
---@field client vim.lsp.Client
---@field uri string
---@field is_pending boolean

---@type table<integer, prompt_lsp.Mirror>
local mirrors = {}

---@param buffer integer
---@return string
local function text_of(buffer)
  local line_end = LINE_ENDS[vim.bo[buffer].fileformat]
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), line_end)
  return vim.bo[buffer].endofline and text .. line_end or text
end

--- The text of a buffer if the server can use it. It must never see the secrets of a dotenv file.
---@param buffer integer
---@return string?
local function shareable_text(buffer)
  local name = vim.fs.basename(vim.api.nvim_buf_get_name(buffer))
  local size = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer))
  if is_dotenv(name) or size > MAX_BYTES then
    return nil
  end
  -- A message that is not UTF-8 would end the server. Bad bytes do not survive the round trip.
  local text = text_of(buffer)
  local wide = vim.iconv(text, 'utf-8', 'utf-16le')
  return wide and vim.iconv(wide, 'utf-16le', 'utf-8') == text and text or nil
end

---@param buffer integer
---@param mirror prompt_lsp.Mirror
local function follow(buffer, mirror)
  local function send()
    mirror.is_pending = false
    if mirrors[buffer] ~= mirror then
      return
    end
    local text = shareable_text(buffer)
    if not text then
      return M.close(buffer)
    end
    mirror.client:notify('textDocument/didChange', {
      textDocument = { uri = mirror.uri, version = vim.b[buffer].changedtick },
      contentChanges = { { text = text } },
    })
  end

  local function on_change()
    if not mirror.is_pending then
      mirror.is_pending = true
      vim.defer_fn(send, DELAY_MS)
    end
    -- True ends the subscription.
    return mirrors[buffer] ~= mirror
  end

  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = on_change,
    on_reload = on_change,
    on_detach = function()
      if mirrors[buffer] == mirror then
        M.close(buffer)
      end
    end,
  })
end

--- Mirrors a buffer, unless it already is mirrored to this client under this name.
---@param buffer integer
---@param client vim.lsp.Client
function M.open(buffer, client)
  local uri, known = vim.uri_from_bufnr(buffer), mirrors[buffer]
  if known and known.client == client and known.uri == uri then
    return
  end
  M.close(buffer)
  local text = shareable_text(buffer)
  if not text then
    return
  end
  mirrors[buffer] = { client = client, uri = uri, is_pending = false }
  client:notify('textDocument/didOpen', {
    textDocument = { uri = uri, languageId = vim.bo[buffer].filetype, version = 0, text = text },
  })
  follow(buffer, mirrors[buffer])
end

---@param buffer integer
function M.close(buffer)
  local mirror = mirrors[buffer]
  mirrors[buffer] = nil
  if mirror and not mirror.client:is_stopped() then
    mirror.client:notify('textDocument/didClose', { textDocument = { uri = mirror.uri } })
  end
end

return M

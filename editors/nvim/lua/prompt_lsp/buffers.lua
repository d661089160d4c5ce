-- Attaches the buffers that the server claims, and mirrors the others of the project.
local mirror = require('prompt_lsp.mirror')
local server = require('prompt_lsp.server')
local treesitter = require('prompt_lsp.treesitter')

local M = {}

--- An edit of one of these can change which files are claimed.
local CONFIG_FILES = { ['prompt-lsp.toml'] = true, ['loop.yaml'] = true }

---@param buffer integer
local function on_mirrored_edit(buffer)
  if CONFIG_FILES[vim.fs.basename(vim.api.nvim_buf_get_name(buffer))] then
    M.track_all()
  end
end

---@class prompt_lsp.Status
---@field engine string
---@field samples string[]

--- What the server last said of a buffer, or nil if it does not claim it.
---@param buffer integer
---@return prompt_lsp.Status?
function M.status(buffer)
  return vim.b[buffer].prompt_lsp
end

---@param buffer integer
---@param client vim.lsp.Client
---@param status prompt_lsp.Status?
local function apply(buffer, client, status)
  vim.b[buffer].prompt_lsp = status
  local is_attached = vim.lsp.buf_is_attached(buffer, client.id)
  if status and not is_attached then
    mirror.close(buffer)
    vim.lsp.buf_attach_client(buffer, client.id)
  elseif not status and is_attached then
    vim.lsp.buf_detach_client(buffer, client.id)
    mirror.open(buffer, client, on_mirrored_edit)
  end
  treesitter.highlight(buffer, status and status.engine)
end

--- Starts the server if the buffer gives a reason to, and asks whether it claims the buffer.
---@param buffer integer
function M.track(buffer)
  local root = server.is_enabled() and vim.api.nvim_buf_is_loaded(buffer) and server.root(buffer)
  local client = root and server.client(root, M.track_all)
  if not client then
    return
  end
  -- A new config can move a file to another project.
  for _, other in ipairs(vim.lsp.get_clients({ name = server.name, bufnr = buffer })) do
    if other.id ~= client.id then
      vim.lsp.buf_detach_client(buffer, other.id)
    end
  end
  if not vim.lsp.buf_is_attached(buffer, client.id) then
    mirror.open(buffer, client, on_mirrored_edit)
  end
  server.execute(client, 'prompt-lsp.status', buffer, nil, function(failure, status)
    if not failure and vim.api.nvim_buf_is_loaded(buffer) and not client:is_stopped() then
      apply(buffer, client, status)
    end
  end)
end

function M.track_all()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    M.track(buffer)
  end
end

return M

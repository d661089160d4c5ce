-- Attaches the buffers that have to do with prompts, and mirrors the others of the project.
local mirror = require('prompt_lsp.mirror')
local placeholders = require('prompt_lsp.placeholders')
local server = require('prompt_lsp.server')
local treesitter = require('prompt_lsp.treesitter')

local M = {}

local PATIENCE_MS = 2000

--- The answers to `prompt-lsp.fileRole` and `prompt-lsp.status` in one.
---@class prompt_lsp.Status
---@field role 'template'|'shared'|'unclaimed'
---@field engine string?
---@field key string?
---@field samples string[]?
---@field sample string?
---@field gap {reason: string, step: string?}?

--- What the server last said of a buffer, or nil if it has nothing to do with it.
---@param buffer integer
---@return prompt_lsp.Status?
function M.status(buffer)
  return vim.b[buffer].prompt_lsp
end

--- The status leaves out the samples for branches, since they cost a search. This waits for them.
---@param buffer integer
---@return string[]
function M.all_samples(buffer)
  local status, client = M.status(buffer) or {}, server.client(server.root(buffer))
  local samples, is_answered = status.samples or {}, false
  if client and status.sample then
    local place = { uri = vim.uri_from_bufnr(buffer), key = status.key, allSamples = true }
    server.execute(client, 'prompt-lsp.status', place, function(_, answer)
      samples, is_answered = answer and answer.samples or samples, true
    end)
    vim.wait(PATIENCE_MS, function()
      return is_answered
    end, 5)
  end
  return samples
end

---@param buffer integer
---@param client vim.lsp.Client
---@param status prompt_lsp.Status?
local function apply(buffer, client, status)
  local has_changed = not vim.deep_equal(status, M.status(buffer))
  vim.b[buffer].prompt_lsp = status
  local role = status and status.role
  -- A buffer stays attached, since half-typed source may hide a prompt for a moment. And once a
  -- buffer has been edited with no client, Neovim no longer sends its edits to a later one.
  if
    (role == 'template' or role == 'shared') and not vim.lsp.buf_is_attached(buffer, client.id)
  then
    mirror.close(buffer)
    vim.lsp.buf_attach_client(buffer, client.id)
  end
  treesitter.highlight(buffer, status and role == 'template' and status.engine or nil)
  placeholders.colour(buffer, role == 'shared' and client or nil)
  if has_changed then
    vim.api.nvim_exec_autocmds('User', { pattern = 'PromptLspStatus', modeline = false })
    vim.cmd.redrawstatus({ bang = true })
  end
end

---@param buffer integer
---@param client vim.lsp.Client
---@return lsp.Position
local function cursor_in(buffer, client)
  local is_current = buffer == vim.api.nvim_get_current_buf()
  local window = is_current and 0 or vim.fn.win_findbuf(buffer)[1]
  return window and vim.lsp.util.make_position_params(window, client.offset_encoding).position
    or { line = 0, character = 0 }
end

--- Asks the server, if it runs, what the buffer is and which prompt is at its cursor.
---@param buffer integer
function M.refresh(buffer)
  local client = vim.api.nvim_buf_is_loaded(buffer) and server.client(server.root(buffer))
  if not client then
    return
  end
  -- A new repository or config can move a file to another project.
  for _, other in ipairs(vim.lsp.get_clients({ name = server.name, bufnr = buffer })) do
    if other.id ~= client.id then
      vim.lsp.buf_detach_client(buffer, other.id)
    end
  end
  if not vim.lsp.buf_is_attached(buffer, client.id) then
    mirror.open(buffer, client)
  end

  local place = { uri = vim.uri_from_bufnr(buffer), position = cursor_in(buffer, client) }
  local function ask(command, on_answer)
    server.execute(client, command, place, function(failure, answer)
      if not failure and vim.api.nvim_buf_is_loaded(buffer) and not client:is_stopped() then
        on_answer(answer)
      end
    end)
  end
  ask('prompt-lsp.fileRole', function(file)
    if not file then
      return apply(buffer, client, nil)
    end
    ask('prompt-lsp.status', function(prompt)
      apply(buffer, client, vim.tbl_extend('force', file, prompt or {}))
    end)
  end)
end

--- Starts the server of the buffer's project, and tells it of the buffer.
---@param buffer integer
function M.track(buffer)
  local root = server.is_enabled() and vim.api.nvim_buf_is_loaded(buffer) and server.root(buffer)
  if root then
    server.start(root, M.track_all)
    M.refresh(buffer)
  end
end

function M.track_all()
  vim.iter(vim.api.nvim_list_bufs()):each(M.track)
end

--- The other buffers are refreshed when they are entered.
function M.refresh_shown()
  vim.iter(vim.api.nvim_tabpage_list_wins(0)):map(vim.api.nvim_win_get_buf):each(M.refresh)
end

return M

-- Finds a file's project, and starts and calls the server of that project.
local M = { name = 'prompt_lsp' }

---@return boolean
function M.is_enabled()
  if vim.lsp.is_enabled then
    return vim.lsp.is_enabled(M.name)
  end
  -- The first releases of 0.11 have no public way to ask.
  return vim.lsp._enabled_configs[M.name] ~= nil
end

--- The project folder of a buffer, or nil if nothing suggests that the project has prompts.
---@param buffer integer
---@return string?
function M.root(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == '' or vim.bo[buffer].buftype ~= '' or path:find('^%a[%w+.-]*://') then
    return nil
  end
  local root = vim.fs.root(path, 'prompt-lsp.toml')
    or vim.fs.root(path, 'loop.yaml')
    or vim.fs.root(path, '.cueloop')
  if not root and vim.endswith(path, '.prompt') then
    return vim.fs.root(path, '.git') or vim.fs.dirname(path)
  end
  return root
end

--- The configured program, if it cannot be run.
---@return string?
function M.missing_program()
  local command = vim.lsp.config[M.name].cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    return command[1]
  end
end

--- The client of a project, once it is ready. The first call starts it.
---@param root string
---@param on_ready fun() Runs after each start, restarts included.
---@return vim.lsp.Client?
function M.client(root, on_ready)
  local missing = M.missing_program()
  if missing then
    local message = ('prompt-lsp: cannot run `%s`. See :checkhealth prompt_lsp'):format(missing)
    vim.notify_once(message, vim.log.levels.WARN)
    return nil
  end
  local config = vim.deepcopy(vim.lsp.config[M.name])
  config.root_dir = root
  config.on_init = vim.iter({ vim.schedule_wrap(on_ready), config.on_init }):flatten():totable()
  local id = vim.lsp.start(config, { attach = false })
  local client = id and vim.lsp.get_client_by_id(id)
  return client and client.initialized and not client:is_stopped() and client or nil
end

--- Runs a command of docs/protocol.md on a buffer. In the answer, `null` is nil.
---@param client vim.lsp.Client
---@param command string
---@param buffer integer
---@param sample string?
---@param on_answer fun(failure: lsp.ResponseError?, answer: any)
function M.execute(client, command, buffer, sample, on_answer)
  local arguments = { { uri = vim.uri_from_bufnr(buffer), sample = sample } }
  local params = { command = command, arguments = arguments }
  client:request('workspace/executeCommand', params, function(failure, answer)
    on_answer(
      failure,
      vim.json.decode(vim.json.encode({ answer }), {
        luanil = { object = true, array = true },
      })[1]
    )
  end, buffer)
end

return M

-- Finds a file's project, and starts and calls the server of that project.
local M = { name = 'prompt_lsp' }

local MARKERS = {
  'prompt-lsp.toml',
  'loop.yaml',
  '.cueloop',
  'Cargo.toml',
  'go.mod',
  'package.json',
  'pyproject.toml',
  'requirements.txt',
  'setup.py',
}

--- In a source or data file, these are for the server of its language alone.
local EXCLUSIVE_METHODS = {
  ['textDocument/documentHighlight'] = true,
  ['textDocument/documentSymbol'] = true,
  ['textDocument/foldingRange'] = true,
  ['textDocument/prepareRename'] = true,
  ['textDocument/rename'] = true,
  ['textDocument/semanticTokens/full'] = true,
}

--- The names of the chosen samples, the earliest first. Each new server is told of them.
---@type string[]
local chosen_samples = {}

---@return boolean
function M.is_enabled()
  if vim.lsp.is_enabled then
    return vim.lsp.is_enabled(M.name)
  end
  -- The first releases of 0.11 have no public way to ask.
  return vim.lsp._enabled_configs[M.name] ~= nil
end

--- A check of the home folder or of the whole disk would be long, and is never meant.
---@param folder string?
---@return boolean
local function may_be_project(folder)
  return folder ~= nil and folder ~= vim.uv.os_homedir() and folder ~= vim.fs.dirname(folder)
end

--- The project of a buffer: its repository, or else the widest folder that looks like a project.
---@param buffer integer
---@return string?
function M.root(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  local is_file = path ~= '' and vim.bo[buffer].buftype == '' and not path:find('^%a[%w+.-]*://')
  if not is_file or path:find('/%.git/') then
    return nil
  end
  local repository = vim.fs.root(path, '.git')
  if may_be_project(repository) then
    return repository
  end
  local working_folder, widest = vim.fs.normalize(vim.fn.getcwd(), { expand_env = false }), nil
  local function has_marker(folder)
    return vim.iter(MARKERS):any(function(name)
      return vim.uv.fs_stat(vim.fs.joinpath(folder, name)) ~= nil
    end)
  end
  for folder in vim.fs.parents(path) do
    if may_be_project(folder) and (folder == working_folder or has_marker(folder)) then
      widest = folder
    end
  end
  return widest
    or vim.fs.root(path, { 'prompt-lsp.toml', 'loop.yaml', '.cueloop' })
    or (vim.endswith(path, '.prompt') and vim.fs.dirname(path) or nil)
end

--- The configured program, if it cannot be run.
---@return string?
function M.missing_program()
  local command = vim.lsp.config[M.name].cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    return command[1]
  end
end

--- Neovim would else take us for a second server to rename with, or to list symbols from.
---@param client vim.lsp.Client
local function stand_back_in_shared_files(client)
  local supports_method = client.supports_method
  ---@diagnostic disable-next-line: duplicate-set-field
  function client:supports_method(method, buffer)
    local is_shared = EXCLUSIVE_METHODS[method]
      and type(buffer) == 'number'
      and vim.api.nvim_buf_is_valid(buffer)
      and (vim.b[buffer].prompt_lsp or {}).role ~= 'template'
    return not is_shared and supports_method(self, method, buffer)
  end
end

--- Starts the server of a project, unless it runs.
---@param root string
---@param on_ready fun() Runs after each start, restarts included.
function M.start(root, on_ready)
  local missing = M.missing_program()
  if missing then
    local message = ('prompt-lsp: cannot run `%s`. See :checkhealth prompt_lsp'):format(missing)
    return vim.notify_once(message, vim.log.levels.WARN)
  end
  local function prepare(client)
    stand_back_in_shared_files(client)
    vim.schedule(function()
      for _, sample in ipairs(chosen_samples) do
        M.execute(client, 'prompt-lsp.chooseSample', { sample = sample }, function() end)
      end
      on_ready()
    end)
  end
  local config = vim.deepcopy(vim.lsp.config[M.name])
  config.root_dir = root
  config.on_init = vim.iter({ prepare, config.on_init }):flatten():totable()
  vim.lsp.start(config, { attach = false })
end

--- The client of a project, once it is ready.
---@param root string?
---@return vim.lsp.Client?
function M.client(root)
  return vim.iter(vim.lsp.get_clients({ name = M.name })):find(function(client)
    return client.root_dir == root and not client:is_stopped()
  end)
end

--- Whether the server of a project has been started, and has not yet answered.
---@param root string?
---@return boolean
function M.is_starting(root)
  return vim.iter(vim.lsp.get_clients({ name = M.name, _uninitialized = true })):any(function(it)
    return it.root_dir == root and not it.initialized
  end)
end

--- Runs a command of docs/editors/protocol.md. In the answer, `null` is nil.
---@param client vim.lsp.Client
---@param command string
---@param argument table
---@param on_answer fun(failure: lsp.ResponseError?, answer: any)
function M.execute(client, command, argument, on_answer)
  local params = { command = command, arguments = { argument } }
  client:request('workspace/executeCommand', params, function(failure, answer)
    local options = { luanil = { object = true, array = true } }
    on_answer(failure, vim.json.decode(vim.json.encode({ answer }), options)[1])
  end)
end

--- Has previews, hovers and token counts use the sample with this name.
---@param sample string
function M.choose_sample(sample)
  chosen_samples = vim.tbl_filter(function(name)
    return name ~= sample
  end, chosen_samples)
  table.insert(chosen_samples, sample)
  for _, client in ipairs(vim.lsp.get_clients({ name = M.name })) do
    M.execute(client, 'prompt-lsp.chooseSample', { sample = sample }, function()
      vim.api.nvim_exec_autocmds('User', { pattern = 'PromptLspSample', modeline = false })
    end)
  end
end

return M

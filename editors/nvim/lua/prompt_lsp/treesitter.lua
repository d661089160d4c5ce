-- Optional highlighting with the grammars and queries of the repository's `grammar/` folder.
local M = {}

local THIS_FILE = assert(vim.uv.fs_realpath(debug.getinfo(1, 'S').source:sub(2)))
local GRAMMARS = vim.fs.normalize(vim.fs.dirname(THIS_FILE) .. '/../../../../grammar')
local PARSERS = vim.fs.joinpath(vim.fn.stdpath('data') --[[@as string]], 'prompt-lsp')
--- Every other engine with a grammar has the grammar's name as a word of its own name.
local GRAMMAR_OF_ENGINE = { dotprompt = 'handlebars' }

---@type table<string, boolean>
local loaded = {}

--- The names of the folders in `grammar/` that hold a parser.
---@return string[]
function M.grammars()
  local names = {}
  for name in vim.fs.dir(GRAMMARS) do
    if vim.uv.fs_stat(vim.fs.joinpath(GRAMMARS, name, 'src/parser.c')) then
      table.insert(names, name)
    end
  end
  return names
end

---@param grammar string
---@return string
local function library_of(grammar)
  return vim.fs.joinpath(PARSERS, grammar .. '.so')
end

---@param grammar string
---@return boolean
function M.is_built(grammar)
  return vim.uv.fs_stat(library_of(grammar)) ~= nil
end

---@param grammar string
local function compile(grammar)
  local sources = vim.fs.joinpath(GRAMMARS, grammar, 'src')
  -- Writing over a library would crash each Neovim that has it loaded.
  local fresh = library_of(grammar) .. '.new'
  local command = vim.split(vim.env.CC or 'cc', ' ', { trimempty = true })
  vim.list_extend(command, { '-shared', '-fPIC', '-O1', '-I.', '-o', fresh })
  for name in vim.fs.dir(sources) do
    if vim.endswith(name, '.c') then
      table.insert(command, name)
    end
  end
  local result = vim.system(command, { cwd = sources }):wait()
  if result.code ~= 0 then
    error(('prompt-lsp: cannot compile %s: %s'):format(sources, result.stderr), 0)
  end
  assert(vim.uv.fs_rename(fresh, library_of(grammar)))
end

--- Compiles every grammar with `$CC`, or else `cc`.
function M.build()
  local grammars = M.grammars()
  if #grammars == 0 then
    error(('prompt-lsp: %s has no grammars. Use a whole clone.'):format(GRAMMARS), 0)
  end
  vim.fn.mkdir(PARSERS, 'p')
  vim.iter(grammars):each(compile)
  vim.notify('prompt-lsp: built the parsers for ' .. table.concat(grammars, ', '))
end

--- Loads a parser and its queries, and gives the language's name.
---@param grammar string
---@return string
local function load(grammar)
  local language = 'prompt_' .. grammar
  if not loaded[grammar] then
    assert(vim.treesitter.language.add(language, { path = library_of(grammar) }))
    for _, query in ipairs({ 'highlights', 'injections' }) do
      local lines = vim.fn.readfile(vim.fs.joinpath(GRAMMARS, grammar, 'queries', query .. '.scm'))
      vim.treesitter.query.set(language, query, table.concat(lines, '\n'))
    end
    loaded[grammar] = true
  end
  return language
end

--- Highlights a buffer if its engine has a built parser. Without an engine, undoes that.
---@param buffer integer
---@param engine string?
function M.highlight(buffer, engine)
  local words = engine and vim.split(GRAMMAR_OF_ENGINE[engine] or engine, '-') or {}
  local grammar = vim.iter(words):find(M.is_built)
  local wanted = grammar and load(grammar)
  local highlighter = vim.treesitter.highlighter.active[buffer]
  local current = highlighter and highlighter.tree:lang()
  if wanted and wanted ~= current then
    vim.treesitter.stop(buffer)
    vim.treesitter.start(buffer, wanted)
  elseif not wanted and current and vim.startswith(current, 'prompt_') then
    vim.treesitter.stop(buffer)
  end
end

return M

local STAGE = [[%(local|dev|development|test|testing|ci|qa|uat|stage|staging|preview|prod]]
  .. [[|production|live|docker|secrets?|private|defaults?|example|sample|dist|bak|backup)]]

--- The names that `base::paths::is_dotenv` knows. `env.j2` is a template, and `env.local` is not.
local NAMES = vim.regex([[\c\v]] .. table.concat({
  [[\.env$|^\.env[-._~].*]],
  [[%(^env[-._]|\.env\.)]] .. STAGE .. '%([-._]' .. STAGE .. ')*$',
  [[^%(\.envrc|\.flaskenv|\.dev\.vars|dotenv)$]],
}, '|'))

--- Whether a file with this name may hold secrets, and so must stay in the editor.
---@param name string
---@return boolean
return function(name)
  return NAMES:match_str(name) ~= nil
end

require('prompt_lsp').register()

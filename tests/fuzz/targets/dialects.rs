#![no_main]

prompt_lsp_fuzz::target!(dialects);

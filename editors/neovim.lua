vim.filetype.add({ extension = { csp = "csp", cspm = "csp" } })
vim.lsp.config("aeting", { cmd = { "aeting-check", "--lsp" }, filetypes = { "csp" } })
vim.lsp.enable("aeting")
vim.lsp.codelens.enable(true)

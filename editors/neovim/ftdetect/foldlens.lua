-- Left to itself, Neovim takes some .ll files for LifeLines reports.
vim.filetype.add({ extension = { ll = 'llvm', mlir = 'mlir' } })

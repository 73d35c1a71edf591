---@type vim.lsp.Config
return {
  cmd = { 'foldlens' },
  filetypes = { 'llvm', 'mlir' },
  -- Pushed diagnostics show the cheap findings while hard proofs still run.
  init_options = { pushDiagnostics = true },
}

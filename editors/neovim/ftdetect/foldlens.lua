--- The language of a pass pipeline's log; nothing for any other log.
local function language_of_log(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 10000, false) or {}) do
    if line:find('^// [-/*]+ IR Dump ') then
      return 'mlir'
    elseif line:find('^[;# ]*%*%*%* IR Dump ') then
      return 'llvm'
    end
  end
end

vim.filetype.add({
  -- Left to itself, Neovim takes some .ll files for LifeLines reports.
  extension = { ll = 'llvm', mlir = 'mlir', ttir = 'mlir', ttgir = 'mlir' },
  pattern = { ['.*%.log'] = { language_of_log, { priority = 1 } } },
})

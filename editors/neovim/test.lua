-- Opens each sample, sees its diagnostic, hovers and applies the fix, with `foldlens` on the PATH:
--   nvim --clean --headless -l editors/neovim/test.lua

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local samples = vim.fs.joinpath(vim.fs.dirname(here), 'samples')
local deadline_ms = 120000

local function wait_for(what, condition)
  assert(vim.wait(deadline_ms, condition, 20), 'timed out waiting for ' .. what)
end

local function holds(buffer, text)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  return table.concat(lines, '\n'):find(text, 1, true) ~= nil
end

local function check(case)
  vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(samples, case.file)))
  local buffer = vim.api.nvim_get_current_buf()
  wait_for('the diagnostic', function()
    return #vim.diagnostic.get(buffer) > 0
  end)
  local diagnostics = vim.diagnostic.get(buffer)
  local found = diagnostics[1]
  assert(#diagnostics == 1 and found.code == case.code, vim.inspect(diagnostics))
  assert(found.lnum + 1 == case.line and found.message:find(case.diagnostic, 1, true), vim.inspect(found))

  vim.api.nvim_win_set_cursor(0, { case.line, case.column - 1 })
  vim.lsp.buf.hover()
  wait_for('the hover', function()
    return vim.b[buffer].lsp_floating_preview ~= nil
  end)
  local window = vim.b[buffer].lsp_floating_preview
  assert(holds(vim.api.nvim_win_get_buf(window), case.hover), 'another hover')
  vim.api.nvim_win_close(window, true)

  vim.lsp.buf.code_action({ context = { only = { 'quickfix' } }, apply = true })
  wait_for('the fix', function()
    return holds(buffer, case.fixed)
  end)
  wait_for('the diagnostic to go', function()
    return #vim.diagnostic.get(buffer) == 0
  end)
  vim.cmd.bwipeout({ bang = true })
end

local function check_log()
  vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(samples, 'passes.log')))
  wait_for('the diagnostics', function()
    return #vim.diagnostic.get(0) > 0
  end)
  local function choose(words)
    local function filter(action)
      return action.title:find(words, 1, true) ~= nil
    end
    vim.lsp.buf.code_action({ filter = filter, apply = true })
  end
  vim.api.nvim_win_set_cursor(0, { 4, 2 })
  choose('next dump')
  wait_for('the next change', function()
    return vim.fn.line('.') == 17
  end)
  choose('Compare')
  wait_for('the comparison', function()
    return vim.bo.filetype == 'diff' and holds(0, '\n-  %1 = add i8 %x, 0\n')
  end)
end

local function check_settings()
  vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(samples, 'wide.mlir')))
  wait_for('the compare that is decided at 64 bits', function()
    return #vim.diagnostic.get(0) > 0
  end)
  vim.cmd.bwipeout()
end

vim.o.swapfile = false
vim.opt.runtimepath:append(here)
vim.cmd('runtime ftdetect/foldlens.lua')

for name, filetype in pairs({ ['a.ttir'] = 'mlir', ['a.ttgir'] = 'mlir' }) do
  assert(vim.filetype.match({ filename = name }) == filetype, name)
end
assert(vim.filetype.match({ buf = 0, filename = 'build.log' }) ~= 'llvm', 'a log without banners')

vim.lsp.config('foldlens', { settings = { foldlens = { indexBits = 64 } } })

local cases = vim.json.decode(table.concat(vim.fn.readfile(vim.fs.joinpath(samples, 'cases.json'))))
for _, delivery in ipairs({ 'pushed', 'pulled' }) do
  if delivery == 'pulled' then
    vim.lsp.config('foldlens', { init_options = { pushDiagnostics = false } })
  end
  vim.lsp.enable('foldlens')
  for _, case in ipairs(cases) do
    check(case)
    io.write(('ok: %s, %s\n'):format(case.file, delivery))
  end
  check_settings()
  io.write(('ok: settings, %s\n'):format(delivery))
  if delivery == 'pulled' then
    check_log()
    io.write('ok: passes.log\n')
  end
  vim.lsp.enable('foldlens', false)
  wait_for('the server to end', function()
    return #vim.lsp.get_clients() == 0
  end)
end

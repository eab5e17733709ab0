-- Run by integration.py in a headless Neovim that has app.py open, under the settings of docs/editors.md.
-- It acts as a user would, and leaves it to integration.py to check the files.

local function wait_for(what, condition)
  assert(vim.wait(20000, condition, 10), "gave up waiting for " .. what)
end

local function wait_for_severities(...)
  local wanted = { ... }
  wait_for("the severities " .. vim.inspect(wanted), function()
    local shown = vim.tbl_map(function(it) return it.severity end, vim.diagnostic.get(0))
    return vim.deep_equal(shown, wanted)
  end)
end

local function try_it()
  local safe, unsafe = vim.diagnostic.severity.WARN, vim.diagnostic.severity.INFO
  wait_for_severities(safe, safe)
  local finding = vim.diagnostic.get(0)[1]
  local line = vim.fn.getline(finding.lnum + 1)
  assert(finding.code == "percent-format", vim.inspect(finding))
  assert(line:sub(finding.col + 1, finding.end_col) == '"%s tries" % RETRIES', vim.inspect(finding))

  -- Neovim tells the server nothing of this file.
  vim.fn.writefile({ "import limits", "limits.RETRIES = (1,)" }, "test_app.py")
  wait_for_severities(unsafe, safe)
  vim.fn.delete("test_app.py")
  wait_for_severities(safe, safe)

  vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
  vim.cmd.normal("K")
  wait_for("the rule's page", function()
    local window = vim.b.lsp_floating_preview
    return window and vim.fn.getbufoneline(vim.fn.winbufnr(window), 1) == "# percent-format"
  end)

  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  vim.cmd.normal("gra")
  wait_for_severities(safe)
  vim.cmd("noautocmd write one-fix.txt")
  vim.cmd.write()
end

local has_passed, failure = pcall(try_it)
if not has_passed then
  io.stderr:write(failure, "\n")
  vim.cmd.cquit()
end
vim.cmd("quitall!")

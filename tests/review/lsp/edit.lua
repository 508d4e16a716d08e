-- Edits index.bs as a person would, and prints what Neovim was told.
local python, step, typo, rounding = unpack(arg)
local PATIENCE = 120000
local answered

vim.filetype.add({ extension = { bs = "bikeshed" } })
vim.lsp.config("webnn", {
  cmd = { python, "-m", "webnn_spec", "lsp" },
  filetypes = { "bikeshed" },
  handlers = {
    ["$/webnn-spec/checked"] = function(_, said)
      answered = said.isFinal and said.version or nil
    end,
  },
})
vim.lsp.enable("webnn")
vim.cmd("filetype on | edit index.bs")
local buffer = vim.api.nvim_get_current_buf()

local function diagnostics()
  assert(vim.wait(PATIENCE, function()
    return answered ~= nil and answered == vim.lsp.util.buf_versions[buffer]
  end))
  return vim.tbl_map(function(d)
    return { d.code, vim.api.nvim_buf_get_text(buffer, d.lnum, d.col, d.end_lnum, d.end_col, {})[1] }
  end, vim.diagnostic.get(buffer))
end

local function go_to(words)
  assert(vim.fn.search("\\V" .. words, "wc") > 0)
end

local function retype(old, new)
  go_to(old)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(buffer, row - 1, column, row - 1, column + #old, { new })
end

local seen = {}
diagnostics()
retype(step, typo)
seen.typo = diagnostics()

go_to("|strid|")
local before = vim.api.nvim_get_current_line()
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title == "Change to |stride|"
  end,
})
assert(vim.wait(PATIENCE, function()
  return vim.api.nvim_get_current_line() ~= before
end))
seen.fixed_line = vim.api.nvim_get_current_line()
seen.after_fix = diagnostics()

go_to("stride| is less")
local client = vim.lsp.get_clients()[1]
local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
seen.hover = client:request_sync("textDocument/hover", place, PATIENCE).result.contents.value

retype(rounding, "")
seen.shape = diagnostics()
io.stdout:write(vim.json.encode(seen))

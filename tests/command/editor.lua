-- Drives the language server from Neovim, with the configuration that users get. Any error fails the test.

dofile(arg[1])

local function same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. " is not " .. vim.inspect(expected))
end

local function await(what, condition)
  assert(vim.wait(120000, condition, 5), "waited in vain for " .. what)
end

local function open(file)
  local buffer = vim.fn.bufadd(file)
  vim.bo[buffer].swapfile = false
  vim.api.nvim_set_current_buf(buffer)
  await("the server", function() return #vim.lsp.get_clients({ bufnr = buffer }) == 1 end)
  return buffer
end

-- The part is opened first, and uses a constant that only the script that includes it defines.
local part = open("my parts/events.csp")
local client = vim.lsp.get_clients({ bufnr = part })[1]

--- Asks about the place where `text` first stands in a buffer.
local function ask(buffer, method, text, extra)
  local parameters = vim.tbl_extend("force", { textDocument = { uri = vim.uri_from_bufnr(buffer) } }, extra or {})
  for row, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) do
    local column = text and line:find(text, 1, true)
    if column and not parameters.position then
      parameters.position = { line = row - 1, character = vim.str_utfindex(line, "utf-16", column - 1) }
    end
  end
  local answer = assert(client:request_sync("textDocument/" .. method, parameters, 120000, buffer))
  return answer.result, answer.err
end

local function each(list, key) return vim.tbl_map(function(item) return item[key] end, list) end
local function messages(buffer) return each(vim.diagnostic.get(buffer), "message") end
local function set_line(buffer, row, text) vim.api.nvim_buf_set_lines(buffer, row, row + 1, false, { text }) end
local function line(buffer, row) return vim.api.nvim_buf_get_lines(buffer, row, row + 1, true)[1] end
local function hover(buffer, text) return ask(buffer, "hover", text).contents.value:match("\n(.*)\n") end

same(hover(part, "N}"), "N :: Int")
same(messages(part), {})
local main = open("main.csp")

-- Types, of a definition, a variable after an emoji, and a built-in.
same(hover(main, "Echo ="), "Echo :: Proc")
same(hover(main, "x -> Echo"), "x :: Int")
same(hover(main, "STOP"), "STOP :: Proc")

local definition = ask(main, "definition", "say?")
same({ vim.fs.basename(vim.uri_to_fname(definition.uri)), definition.range.start }, { "events.csp", { line = 0, character = 8 } })
same(#ask(main, "references", "say?", { context = { includeDeclaration = true } }), 3)
same(#ask(main, "references", "say?", { context = { includeDeclaration = false } }), 2)

local outline = ask(main, "documentSymbol")
same(each(outline, "name"), { "N", "Echo", "Count", "Colour", "Echo :[deadlock free]", "up -> STOP :[deadlock free]", "Count(0) :[deadlock free]" })
same(each(outline[4].children, "name"), { "Red", "Green" })

-- An unsaved edit to the part shows in the script that includes it.
set_line(part, 1, "channel down")
await("an error", function() return #messages(main) == 1 end)
assert(messages(main)[1]:find("`up` is not defined", 1, true))
set_line(part, 1, "channel up")
await("no error", function() return #messages(main) == 0 end)

-- Lenses check, explain and stop.
local function lens(number) return ask(main, "codeLens")[number].command end
local function press(number)
  local command = lens(number)
  assert(not client:request_sync("workspace/executeCommand", command, 120000, main).err)
end
local function await_title(number, start)
  await(start, function() return vim.startswith(lens(number).title, start) end)
end
press(1)
await_title(1, "Passed (")
press(2)
await_title(2, "Failed (")
await("the counterexample", function() return #messages(main) == 1 end)
assert(messages(main)[1]:find("trace: <up>", 1, true))
press(3)
await_title(3, "Stop checking (")
press(3)
await_title(3, "Undecided")

-- A syntax error drops the verdicts, and everything about names still works.
set_line(main, 8, "Half(n) = say!n -> Ec")
set_line(main, 9, "Broken = (")
await("one error", function() return #messages(main) == 1 and messages(main)[1]:find("expected") end)
same(ask(main, "codeLens"), {})
same(hover(main, "Count(n) ="), "Count :: (Int) -> Proc")
local completions = ask(main, "completion", nil, { position = { line = 8, character = 21 } }).items
assert(vim.tbl_contains(each(completions, "label"), "Echo"))
set_line(main, 9, "Broken = say!1 -> (")

-- A rename reaches the other file and the broken line, and is refused where it would change the meaning.
for _, name in ipairs({ "up", "x", "if", "a b", "STOP" }) do
  local edit, refusal = ask(main, "rename", "say?", { newName = name })
  assert(refusal and not edit, name)
end
vim.lsp.util.apply_workspace_edit(ask(main, "rename", "say?", { newName = "tell" }), "utf-16")
same(line(part, 0), "channel tell : {0..N}")
same(line(main, 2), "Echo = {- 🙂 -} tell?x -> tell!x -> Echo")
same(line(main, 9), "Broken = tell!1 -> (")

client:stop()
await("the end", function() return client:is_stopped() end)
io.write("done")

-- Access to what Python wrote into _generated, for the format being rendered.
local M = {}

local function read(name)
  local file = io.open(quarto.project.directory .. "/_generated/" .. name, "rb")
  if not file then
    error("_generated/" .. name .. " is missing: run the whole render again")
  end
  local text = file:read("a")
  file:close()
  return text
end

local function exists(name)
  local file = io.open(quarto.project.directory .. "/_generated/" .. name, "rb")
  return file ~= nil and file:close()
end

M.index = pandoc.json.decode(read("index.json"), false)
M.in_checkout = exists("in-checkout")
M.is_pdf = quarto.doc.is_format("typst")
M.is_word = quarto.doc.is_format("docx")
M.is_site = not (M.is_pdf or M.is_word)
M.suffix = M.is_pdf and "typ" or M.is_word and "xml" or "html"
M.format = M.is_pdf and "typst" or M.is_word and "openxml" or "html"
M.root = (quarto.project.offset == "." or quarto.project.offset == "") and "" or quarto.project.offset .. "/"

-- A preview skips the pre-render step when a page is saved, so a name that is new to the page needs it run here.
function M.refresh()
  if M.in_checkout then
    pandoc.system.with_working_directory(quarto.project.directory, function()
      pandoc.pipe("python", { "-m", "analysis.report.site.hooks", "before", "after" }, "")
    end)
    M.index = pandoc.json.decode(read("index.json"), false)
  end
end

function M.block(name, after)
  if not exists(name .. "." .. M.suffix) then
    M.refresh()
  end
  local text = read(name .. "." .. M.suffix):gsub("{root}", M.root):gsub("%s+$", "")
  return pandoc.RawBlock(M.format, text .. (after or "") .. "\n\n")
end

return M

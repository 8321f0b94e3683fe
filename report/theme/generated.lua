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

M.index = pandoc.json.decode(read("index.json"), false)
M.is_pdf = quarto.doc.is_format("typst")
M.suffix = M.is_pdf and "typ" or "html"
M.format = M.is_pdf and "typst" or "html"
M.root = (quarto.project.offset == "." or quarto.project.offset == "") and "" or quarto.project.offset .. "/"

function M.block(name, after)
  local text = read(name .. "." .. M.suffix):gsub("{root}", M.root):gsub("%s+$", "")
  return pandoc.RawBlock(M.format, text .. (after or "") .. "\n\n")
end

return M

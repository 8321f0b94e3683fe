-- Chapter and section numbers, and references that work across the pages of the site.
local generated = require("generated")
local chapter, section, page_title = nil, 0, nil

local function Cite(cite)
  local anchor = cite.citations[1].id
  local link = generated.index.links[anchor]
  if link and #cite.citations == 1 then
    local page = generated.is_pdf and "" or generated.root .. link.page
    return pandoc.Link((link.label:gsub(" ", "\u{a0}")), page .. "#" .. anchor)
  end
end

local function Header(header)
  local number
  if header.level == 1 and generated.index.chapters[header.identifier] then
    chapter, section = generated.index.chapters[header.identifier], 0
    number, page_title = chapter, pandoc.utils.stringify(header.content)
  elseif header.level == 1 then
    -- A page is one chapter, so an author's further top headings become its sections.
    header.level = 2
  end
  if header.level == 2 and chapter and not header.classes:includes("unnumbered") then
    section = section + 1
    number = chapter .. "." .. section
  end
  if number then
    header.content:insert(1, pandoc.Str(number .. "\u{2002}"))
  end
  if number == "1" and not generated.is_pdf then
    return { header, generated.block("front") }
  end
  return header
end

local function Meta(meta)
  -- Quarto adds the report's title to every page's but the first. This word stands for it until the render ends.
  local title = generated.in_checkout and generated.index.title or "SKEPTICREPORTTITLE"
  meta.pagetitle = page_title and page_title .. (chapter == "1" and " – " .. title or "")
  return meta
end

return { { Cite = Cite, Header = Header, Meta = Meta } }

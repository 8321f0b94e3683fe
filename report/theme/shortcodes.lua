-- Shortcodes that place exhibits and quote estimates. Python has already checked every name.
local generated = require("generated")

local function words(args)
  local list = {}
  for i, arg in ipairs(args) do
    list[i] = pandoc.utils.stringify(arg)
  end
  return table.concat(list, " ")
end

local function inline(kind)
  return function(args)
    local key = kind .. " " .. words(args)
    if not generated.index.inline[key] then
      generated.refresh()
    end
    local found = generated.index.inline[key] or error("{{< " .. key .. " >}} cannot be used here")
    return pandoc.RawInline(generated.format, found[generated.suffix])
  end
end

local labelled = {}

local function exhibit(prefix)
  return function(args)
    local anchor = prefix .. "-" .. words(args)
    -- Typst refuses a link to a label that stands twice.
    local label = generated.is_pdf and not labelled[anchor] and " <" .. anchor .. ">" or ""
    labelled[anchor] = true
    return generated.block(anchor, label)
  end
end

local handlers = {
  table = exhibit("tbl"),
  figure = exhibit("fig"),
  text = function(args, _, _, _, context)
    return context == "block" and generated.block("text-" .. words(args)) or inline("text")(args)
  end,
  downloads = function() return generated.block("downloads") end,
  ["all-tables"] = function() return generated.block("all-tables") end,
}
for _, part in ipairs({ "estimate", "interval", "lower", "upper", "sd", "chance" }) do
  handlers[part] = inline(part)
end
return handlers

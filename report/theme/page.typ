// The page is set in typst-show.typ, which knows the paper size.

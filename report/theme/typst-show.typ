#import "/_generated/front.typ": front

#let accent = rgb("#0b4f7a")
#let faint = luma(80)

// No date is recorded, so that the same inputs give the same bytes.
#set document(title: front.title, author: front.authors, date: none)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en", hyphenate: false)
#set par(leading: 0.62em, spacing: 1em)
#set page(
  paper: front.paper,
  margin: (x: 2.3cm, y: 2.4cm),
  numbering: "1",
  header: if front.simulated { align(right, text(8pt, fill: faint, tracking: 0.5pt)[SIMULATED CASES]) },
)
#show link: set text(fill: accent)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): it => { pagebreak(weak: true); text(17pt, it) }
#show heading.where(level: 2): set text(12.5pt)
#show figure.caption: set block(sticky: true)
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
// A long name or a hash has no space to break at.
#show regex("[^\s]{29,}"): it => it.text.clusters().chunks(8).map(part => part.join()).join(h(0pt))

#let entry(body, pad: 0, bold: false, whole: false, below: none) = {
  let unbroken(line) = if whole { line.replace(" ", "\u{a0}") } else { line }
  if bold { strong(unbroken(body)) } else { unbroken(body) }
  if pad > 0 { box(width: pad * 0.465em) }
  if below != none { linebreak(); text(0.88em, fill: faint, unbroken(below)) }
}

#let section(columns, title) = table.header(level: 2, table.cell(colspan: columns, align: left, inset: (top: 6pt), emph(title)))

#let panel(aligns, headings, ..cells) = table(
  columns: aligns.len(),
  align: (x, y) => aligns.at(x) + if y == 0 { bottom } else { top },
  stroke: (x, y) => if y == 0 { (top: 0.8pt, bottom: 0.4pt) },
  inset: (x: 0.65em, y: 0.34em),
  table.header(..headings.map(lines => strong(lines.join(linebreak())))),
  ..cells,
  table.hline(stroke: 0.8pt),
)

#let caption-line(label, caption) = text(9.5pt)[#strong(label + ".") #caption]

#let exhibit-table(label, caption, note, long: false, dense: false, ..panels) = block(breakable: long, above: 1.5em, below: 1.5em, width: 100%, {
  block(sticky: true, below: 0.6em, caption-line(label, caption))
  set text(if dense { 8pt } else { 9pt }, number-width: "tabular")
  set par(leading: 0.4em)
  set table.cell(breakable: false)
  for one in panels.pos() { block(below: 0.7em, one) }
  if note != "" { text(8.5pt, fill: faint, note) }
})

#let exhibit-figure(label, caption, picture) = block(breakable: false, above: 1.5em, below: 1.5em, {
  block(below: 0.5em, layout(space => {
    // A forest plot of long labels could be taller than the page.
    let fit = calc.min(1, 20cm / measure(picture, width: space.width).height)
    block(width: fit * 100%, picture)
  }))
  caption-line(label, caption)
})

#let table-list(..tables) = {
  set text(9.5pt)
  grid(
    columns: (auto, 1fr, auto),
    gutter: 0.75em,
    ..tables.pos().map(((anchor, label, caption)) => (
      link(anchor, label), caption, align(right, context counter(page).at(anchor).first()),
    )).flatten(),
  )
}

#page(numbering: none, {
  v(22%)
  show title: set text(24pt, fill: accent)
  title()
  line(length: 100%, stroke: 0.6pt + accent)
  if front.simulated { par(text(13pt, weight: "bold")[The cases in this report are simulated.]) }
  if front.subtitle != "" { par(text(12pt, front.subtitle)) }
  v(2em)
  for line in (..front.authors, front.date) { if line != "" { par(text(12pt, line)) } }
})

#show outline.entry.where(level: 1): set block(above: 1em)
#show outline.entry.where(level: 1): set text(weight: "bold")
#heading(outlined: false, bookmarked: true)[Contents]
#context {
  set text(9.5pt)
  let entries = query(heading).filter(it => it.level <= 2).len()
  columns(if entries > 46 { 2 } else { 1 }, outline(title: none, depth: 2, indent: 1.2em))
}

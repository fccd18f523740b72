"""The vocabulary of formulas. Every command here is in LaTeX itself or in amsmath."""

from __future__ import annotations

from typing import Literal

Spacing = Literal["ordinary", "binary", "relation", "open", "close", "comma", "operator", "space"]

_NAMED: dict[Spacing, str] = {
    "ordinary": """
        alpha α  beta β  gamma γ  delta δ  varepsilon ε  epsilon ϵ  zeta ζ  eta η  theta θ
        vartheta ϑ  iota ι  kappa κ  lambda λ  mu μ  nu ν  xi ξ  pi π  varpi ϖ  rho ρ  varrho ϱ
        sigma σ  varsigma ς  tau τ  upsilon υ  varphi φ  phi ϕ  chi χ  psi ψ  omega ω
        Gamma Γ  Delta Δ  Theta Θ  Lambda Λ  Xi Ξ  Pi Π  Sigma Σ  Upsilon Υ  Phi Φ  Psi Ψ  Omega Ω
        infty ∞  partial ∂  nabla ∇  ell ℓ  hbar ℏ  forall ∀  exists ∃  neg ¬  emptyset ∅  top ⊤
        bot ⊥  prime ′  ldots …  cdots ⋯  surd √  | ‖  % %  # #  & &  _ _  $ $  backslash \\""",
    "binary": """
        pm ±  mp ∓  times ×  div ÷  cdot ·  circ ∘  star ⋆  ast ∗  bullet ∙  otimes ⊗  oplus ⊕
        wedge ∧  vee ∨  cap ∩  cup ∪  setminus ∖  dagger †""",
    "relation": """
        leq ≤  geq ≥  neq ≠  ll ≪  gg ≫  sim ∼  simeq ≃  approx ≈  asymp ≍  equiv ≡  cong ≅
        propto ∝  in ∈  notin ∉  ni ∋  subset ⊂  subseteq ⊆  supset ⊃  supseteq ⊇  prec ≺  succ ≻
        preceq ⪯  succeq ⪰  perp ⟂  mid ∣  parallel ∥  rightarrow →  leftarrow ←  mapsto ↦
        leftrightarrow ↔  Rightarrow ⇒  Leftarrow ⇐  Leftrightarrow ⇔  longrightarrow ⟶
        Longrightarrow ⟹  uparrow ↑  downarrow ↓  nearrow ↗  searrow ↘  lesssim ≲  gtrsim ≳""",
    "open": "{ {  langle ⟨  lfloor ⌊  lceil ⌈  lVert ‖  lvert |",
    "close": "} }  rangle ⟩  rfloor ⌋  rceil ⌉  rVert ‖  rvert |",
    "operator": "sum ∑  prod ∏  int ∫  iint ∬  oint ∮  bigcup ⋃  bigcap ⋂",
}
_TYPED: dict[Spacing, str] = {
    "ordinary": "./|@",
    "binary": "+*",
    "relation": "=<>:",
    "open": "([",
    "close": ")]!?",
    "comma": ",;",
}

SYMBOLS: dict[str, tuple[str, Spacing]] = {
    **{
        "\\" + name: (character, spacing)
        for spacing, table in _NAMED.items()
        for name, character in zip(table.split()[::2], table.split()[1::2], strict=True)
    },
    **{character: (character, spacing) for spacing, row in _TYPED.items() for character in row},
    "-": ("−", "binary"),
    r"\,": ("\N{THIN SPACE}", "space"),
    r"\;": ("\N{FOUR-PER-EM SPACE}", "space"),
    r"\quad": ("\N{EM SPACE}", "space"),
}
"""Each symbol's LaTeX source, with its character and how it is spaced."""

SOURCES = {
    character: source
    for source, (character, _) in reversed(SYMBOLS.items())
    if not character.isascii()
} | {"⋅": r"\cdot", "µ": r"\mu", "∆": r"\Delta"}
"""The LaTeX source of each Unicode symbol."""

ALIASES = {
    "\\" + alias: "\\" + name
    for name, aliases in {
        "leq": "le leqslant",
        "geq": "ge geqslant",
        "neq": "ne",
        "rightarrow": "to",
        "Longrightarrow": "implies",
        "Leftrightarrow": "iff",
        "ldots": "dots dotsc",
        "cdots": "dotsb",
        "|": "Vert",
        "top": "intercal",
        "emptyset": "varnothing",
        "wedge": "land",
        "vee": "lor",
        ";": ":",
        "quad": "qquad",
        "frac": "tfrac dfrac",
        "mathbf": "boldsymbol bm",
        "mathrm": "mathsf mathtt",
        "mathcal": "mathscr",
        "text": "textrm mbox textit",
    }.items()
    for alias in aliases.split()
} | {"~": r"\;", "\\ ": r"\;", r"\vert": "|", r"\colon": ":"}

# Formulas are set in line, where sizes only stop them from breaking.
_SIZES = [size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")]
_STYLES = ["left", "right", "middle", "displaystyle", "textstyle", "limits", "nolimits", "!"]
IGNORED = {"\\" + name for name in _SIZES + _STYLES}

FUNCTIONS = {
    "\\" + name
    for names in (
        "exp log ln sin cos tan cot sinh cosh tanh coth arcsin arccos arctan",
        "min max sup inf lim liminf limsup arg det dim ker deg Pr",
    )
    for name in names.split()
}

ACCENTS = {
    r"\bar": "\N{COMBINING MACRON}",
    r"\overline": "\N{COMBINING OVERLINE}",
    r"\hat": "\N{COMBINING CIRCUMFLEX ACCENT}",
    r"\widehat": "\N{COMBINING CIRCUMFLEX ACCENT}",
    r"\tilde": "\N{COMBINING TILDE}",
    r"\widetilde": "\N{COMBINING TILDE}",
    r"\dot": "\N{COMBINING DOT ABOVE}",
    r"\ddot": "\N{COMBINING DIAERESIS}",
    r"\check": "\N{COMBINING CARON}",
    r"\vec": "\N{COMBINING RIGHT ARROW ABOVE}",
}

FRACTIONS = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}

FONTS = {
    r"\mathrm": "",
    r"\mathit": "ITALIC",
    r"\mathbf": "BOLD",
    r"\mathcal": "SCRIPT",
    r"\mathbb": "DOUBLE-STRUCK",
}
"""Each alphabet, with the word that Unicode names it by."""

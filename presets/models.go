package presets

import _ "embed" // for Models

// Models is the built-in catalogue of prices, limits and abilities: one model a line, in tab-separated columns.
//
//go:embed models.tsv
var Models string

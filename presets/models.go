package presets

import _ "embed" // for Models

// Models is the built-in catalogue of prices, limits and abilities: one model a line, in tab-separated columns.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
//
//go:embed models.tsv
var Models string

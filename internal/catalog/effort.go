package catalog

import "slices"

// NoEffort is the effort that turns reasoning off.
const NoEffort = "none"

// efforts are all the reasoning efforts, lowest first.
var efforts = []string{NoEffort, "minimal", "low", "medium", "high", "xhigh", "max"}

// commonEfforts are assumed of a model whose own are not known.
var commonEfforts = []string{"low", "medium", "high"}

// AlwaysThinks reports whether the model reasons whatever it is told.
func (m *Model) AlwaysThinks() bool { return m.Has(Thinks) && !slices.Contains(m.Efforts, NoEffort) }

// ThinksAt reports whether the model reasons when it is asked for an effort, which may be empty.
func (m *Model) ThinksAt(effort string) bool {
	return m.AlwaysThinks() || effort != NoEffort && (effort != "" || m.Has(Thinks))
}

// Effort returns the model's effort that is nearest to the one wanted, or "" if none need be sent.
func (m *Model) Effort(wanted string) string {
	own := m.Efforts
	if own == nil {
		own = commonEfforts
	}
	switch {
	case slices.Contains(own, wanted):
		return wanted
	case wanted == "" || wanted == NoEffort && !m.Has(Thinks):
		return ""
	}
	if at := slices.Index(efforts, wanted); at >= 0 {
		for _, higher := range efforts[at:] {
			if slices.Contains(own, higher) {
				return higher
			}
		}
	}
	return own[len(own)-1]
}

package router

import "github.com/sluice-proxy/sluice/detect"

// Allows reports whether a finding in text lies within one of the allowed values.
func (p *Privacy) Allows(text string, f detect.Finding) bool { return len(p.unallowed(text, f)) == 0 }

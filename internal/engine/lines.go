package engine

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/router"
)

// gutter matches what stands before a line's content: its number, as agents' tools show it, and its indentation.
var gutter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:\d+[\t→:|]\s*)?`) })

// splitLines gives each line of a key or an address in a tool's text a marker of
// its own. One marker for all would carry the line numbers into the file that
// the model writes next, and a patch needs a sign before every line.
func (j *Job) splitLines() {
	for i, findings := range j.Findings {
		t := &j.Request.Texts[i]
		if t.Source != router.ToolResult && t.Source != router.ToolCall || !slices.ContainsFunc(findings, hasLines) {
			continue
		}
		j.Findings[i] = nil
		for _, f := range findings {
			if hasLines(f) {
				j.Findings[i] = appendLines(j.Findings[i], t.Value, f)
			} else {
				j.Findings[i] = append(j.Findings[i], f)
			}
		}
	}
}

func hasLines(f detect.Finding) bool { return f.Kind == detect.PrivateKey || f.Kind == detect.Address }

func appendLines(found []detect.Finding, text string, whole detect.Finding) []detect.Finding {
	at := whole.Start
	for line := range strings.Lines(text[whole.Start:whole.End]) {
		f := whole
		f.Start, f.End = at, at+len(strings.TrimRight(line, "\r\n"))
		if at > whole.Start {
			f.Start += len(gutter().FindString(line))
		}
		if at += len(line); f.Start < f.End {
			found = append(found, f)
		}
	}
	return found
}

package rules

import "strings"

// manifest records every value of the Kubernetes Secret whose "kind" is at start, whatever its name.
func (s *scanner) manifest(start, end int) {
	if s.is(end, letter) || start < s.read.manifest {
		return
	}
	i := max(s.read.manifest, start-16<<10)
	if n := strings.LastIndex(s.text[i:start], "\n---"); n >= 0 {
		i += n + 1
	}
	if n := strings.LastIndex(s.text[i:start], "kind: "); n >= 0 {
		i = start // the data above is another object's
	}
	depth := -1 // the indent of the "data" line while inside its block
	for line := range strings.Lines(s.text[i:min(len(s.text), end+64<<10)]) {
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if i > end && hasAnyPrefix(content, "---", "kind:", `"kind"`, "```") {
			break
		}
		name, _, _ := strings.Cut(content, ":")
		switch key := strings.Trim(name, `"`); {
		case key == "data" || key == "stringData":
			depth = indent
		case indent <= depth && strings.TrimSpace(content) != "":
			depth = -1
		case depth >= 0 && len(name) < len(content) && only(key, alnum, "._-"):
			if v := s.value(s.skipBlanks(i + indent + len(name) + 1)); len(v.text) >= 4 && !s.isPlaceholder(v.text) && !isReference(v.text) {
				s.add(kindSecret, v.start, v.end, "kubernetes-secret")
			}
		}
		i += len(line)
	}
	s.read.manifest = i
}

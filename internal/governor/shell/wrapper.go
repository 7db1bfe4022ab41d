package shell

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed data/wrappers.txt
var wrappersFile string

// A wrapper runs the command that follows its own options and operands.
type wrapper struct {
	valued   string // options that take a value
	operands int
}

// wrappers are listed by name, or by name and subcommand.
var wrappers = sync.OnceValue(func() map[string]wrapper {
	all := map[string]wrapper{}
	for line := range strings.Lines(wrappersFile) {
		fields := strings.Fields(line)
		for i, field := range fields {
			if operands, err := strconv.Atoi(field); err == nil && line[0] != '#' {
				all[strings.Join(fields[:i], " ")] = wrapper{strings.Join(fields[i+1:], " "), operands}
			}
		}
	}
	return all
})

// unwrap returns the command behind any wrappers, and notes in s what they change for it.
func (r *reader) unwrap(words []word, s *streams) []word {
	for len(words) > 1 && r.spend(1) {
		name, args := programName(words[0].text), words[1:]
		w, ok := wrappers()[name]
		if !ok {
			w, ok = wrappers()[name+" "+args[0].text]
			args = args[1:]
		}
		if !ok || name == "command" && Among(args[0].text, "-v -V") {
			break
		}
		rest := skipOptions(args, w.valued)
		options := Command{Args: texts(args[:len(args)-len(rest)])}
		switch {
		case name == "sudo" && len(rest) == 0 && options.Short("si"):
			return []word{{text: "sh"}}
		case name == "uv" && options.Has("-"): // the script is on standard input
			return []word{{text: "python"}}
		case len(rest) <= w.operands || name == "uv" && options.Has("-m --module"):
			return words
		}
		words = skipOptions(rest[w.operands:], "")
		if dirs := options.Values("-C --chdir"); name == "env" && len(dirs) > 0 {
			s.dir = dirs[0]
		}
		if Among(name, "xargs parallel") {
			s.each = true
			words = r.fill(words, s, append(options.Values("-I"), "{}")[0])
		}
		if len(words) == 1 && Among(name, "env watch flock") && strings.Contains(words[0].text, " ") {
			return []word{{text: "eval"}, words[0]}
		}
	}
	return words
}

// fill gives a command under xargs its input as arguments.
func (r *reader) fill(words []word, s *streams, slot string) []word {
	if !r.spend(8*len(words) + len(s.input)) {
		return nil
	}
	words = slices.Clone(words)
	input := s.input
	if s.input = ""; input == "" {
		input = Unknown
	}
	filled := false
	for i, w := range words {
		if n := strings.Count(w.text, slot); n > 0 && n*len(input) < maxText && r.spend(n*len(input)) {
			words[i], filled = word{strings.ReplaceAll(w.text, slot, input), w.from}, true
			if w.text == slot {
				words[i].from = s.piped
			}
		}
	}
	if filled {
		return words
	}
	for field := range strings.FieldsSeq(input) {
		words = append(words, word{field, s.piped})
	}
	return words
}

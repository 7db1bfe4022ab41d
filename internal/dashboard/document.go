package dashboard

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
)

// A document is a config file's content. It is edited one top-level key at a
// time and as lines, so that every other byte, secrets and comments included,
// stays as it is. Parsing before and after proves that the lines were the right ones.
type document string

const bom = "\ufeff"

var errLayout = errors.New("the dashboard cannot tell this key's lines from the rest of the file; " +
	"edit the file itself, or save it as UTF-8 block YAML without aliases between top-level keys")

// A comment at the margin could belong to either of two keys, and might be another key's old secret, so it is not shown.
// Where an edit begins or ends in such comments, it is saved between two fences, which say whose they are.
func fences(key string) (opening, closing string) {
	return "# --- " + key + " begins ---\n", "# --- " + key + " ends ---\n"
}

// split returns what stands before a top-level key, the key with its value, and what follows. Its fences are in none of these.
func (d document) split(key string) (before, block, after string) {
	opening, closing := fences(key)
	if strings.Contains(string(d), "\r\n") {
		opening, closing = withCRLF(opening), withCRLF(closing)
	}
	before, rest, opened := strings.Cut(string(d), opening)
	block, after, closed := strings.Cut(rest, closing)
	if opened && closed {
		// The file may have been edited by hand since: the key must be between the fences, and no other.
		above, _, below := document(block).splitAtKey(key)
		if _, outside, _ := document(before + after).splitAtKey(key); outside == "" && onlyComments(above+below) {
			return before, block, after
		}
	}
	return d.splitAtKey(key)
}

func (d document) splitAtKey(key string) (before, block, after string) {
	opens := regexp.MustCompile(`(?i)^["']?` + key + `["']?[ \t]*:`)
	text := string(d)
	at, start, end := len(text)-len(strings.TrimPrefix(text, bom)), -1, len(text)
	pastMargin := false // a comment at the margin belongs to the next key, unless the value goes on
	for line := range strings.Lines(text[at:]) {
		next, content := at+len(line), strings.TrimSpace(line)
		switch {
		case start < 0:
			if opens.MatchString(line) {
				start, end = at, next
			}
		case content == "":
		case content[0] == '#':
			if pastMargin = pastMargin || line[0] == '#'; !pastMargin {
				end = next
			}
		case strings.ContainsAny(line[:1], " \t-]}") && !strings.HasPrefix(line, "---"):
			end, pastMargin = next, false
		default:
			return text[:start], text[start:end], text[end:]
		}
		at = next
	}
	if start < 0 {
		return text, "", ""
	}
	return text[:start], text[start:end], text[end:]
}

// get returns a top-level key's lines, or "" if the file has no such key.
func (d document) get(key string) (string, error) {
	_, block, _ := d.split(key)
	block = withLF(block)
	whole, err := parse(string(d))
	if err != nil { // its message may quote the file
		return "", errors.New("the config file is not valid YAML in UTF-8; correct the file itself")
	}
	own, err := parse(block)
	value := own[key]
	delete(own, key)
	if err != nil || len(own) > 0 || !reflect.DeepEqual(value, whole[key]) {
		return "", errLayout
	}
	return block, nil
}

// set returns the document with text in place of a top-level key's lines.
func (d document) set(key, text string) (document, error) {
	if _, err := d.get(key); err != nil {
		return "", err
	}
	if text = strings.TrimRight(withLF(text), " \t\n"); text != "" {
		text += "\n"
	}
	own, err := parse(text) // parsed on its own, so that no YAML alias can copy a secret from the rest of the file
	if err != nil {
		return "", errors.New("not valid YAML: " + yaml.FormatError(err, false, false))
	}
	above, _, below := document(text).splitAtKey(key)
	if !onlyComments(above + below) {
		return "", fmt.Errorf("only %s can be edited here; begin with the line `%[1]s:` and indent the rest", key)
	}
	if opening, closing := fences(key); strings.TrimSpace(above+below) != "" {
		text = opening + strings.NewReplacer(opening, "", closing, "").Replace(text) + closing
	}

	before, block, after := d.split(key)
	if block == "" && text != "" && strings.TrimPrefix(before, bom) != "" {
		text = "\n" + text
	}
	if strings.Contains(string(d), "\r\n") {
		text = withCRLF(text)
	}
	next := before + text + after

	want, _ := parse(string(d)) // get has parsed it
	delete(want, key)
	if value, ok := own[key]; ok {
		want[key] = value
	}
	if got, err := parse(next); err != nil || !reflect.DeepEqual(got, want) {
		return "", errLayout
	}
	return document(next), nil
}

// withPrompt returns the document with prompts.NAME, which is unset or empty, set to a file.
func (d document) withPrompt(name, file string) (document, error) {
	block, err := d.get("prompts")
	if err != nil {
		return "", err
	}
	entry := name + ": " + strconv.Quote(file)
	head, rest, _ := strings.Cut(block, "\n")
	empty := regexp.MustCompile(`(?im)^((?:[^#\n]*[{,])?[ \t]*)["']?` + name + `["']?[ \t]*:(?:[ \t]*(?:""|''|null|~))?`)
	switch at := empty.FindStringSubmatchIndex(block); {
	case onlyComments(block):
		block += "prompts:\n  " + entry
	case at != nil:
		block = block[:at[3]] + entry + block[at[1]:]
	case regexp.MustCompile(`^[^#]*\{`).MatchString(head):
		block = strings.Replace(block, "{", "{"+entry+", ", 1)
	default:
		indent := "  "
		if first := regexp.MustCompile(`(?m)^( +)[^ #\n]`).FindStringSubmatch(rest); first != nil {
			indent = first[1]
		}
		block = head + "\n" + indent + entry + "\n" + rest
	}
	return d.set("prompts", block)
}

// parse returns the top-level keys, in lower case, with their values.
func parse(text string) (map[string]any, error) {
	var given map[string]any
	err := yaml.Unmarshal([]byte(withLF(strings.TrimPrefix(text, bom))), &given)
	if strings.Contains(text, "\x00") {
		err = errors.New("it holds a zero byte")
	}
	values := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		values[strings.ToLower(key)] = given[key]
	}
	return values, err
}

func withLF(text string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) }

func withCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func onlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

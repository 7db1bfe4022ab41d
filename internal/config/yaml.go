package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// decodeYAML returns a file's one document as maps, lists and strings.
// Its errors quote no value, since that may be a key.
func decodeYAML(content []byte) (tree any, err error) {
	if content, err = Text(content); err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	invalid := func(err error) error {
		return errors.New("not valid YAML: " + yaml.FormatError(err, false, false) + pasteHint(text))
	}
	tokens := lexer.Tokenize(text + "\n") // without the newline, the lexer drops a tag at the very end
	if err := keepAsTyped(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, invalid(err)
	}
	for _, doc := range file.Docs {
		if doc.Body == nil {
			continue
		}
		var document any
		switch err := yaml.NodeToValue(doc.Body, &document); {
		case err != nil:
			return nil, invalid(err)
		case document != nil && tree != nil:
			return nil, errors.New("holds more than one YAML document; remove the --- between them")
		case document != nil:
			tree = document
		}
	}
	return tree, nil
}

// keepAsTyped keeps values as text, for each field's type to convert: to YAML, the
// key 0123 is the number 83. It refuses what would silently mean something else.
func keepAsTyped(tokens token.Tokens) error {
	anchors := map[string]bool{}
	for _, t := range tokens {
		problem := ""
		switch t.Type {
		case token.BoolType, token.FloatType, token.InfinityType, token.NanType,
			token.IntegerType, token.BinaryIntegerType, token.OctetIntegerType, token.HexIntegerType:
			t.Type = token.StringType
		case token.StringType:
			if strings.IndexAny(t.Value, "“„‘") == 0 {
				problem = "YAML does not take curly quotes; write straight ones"
			}
		case token.TagType:
			if !strings.HasPrefix(t.Value, "!!") {
				problem = "sluice reads no YAML tags; put a value that begins with ! in quotes"
			}
		case token.AnchorType:
			if t.Next != nil {
				anchors[t.Next.Value] = true
			}
		case token.AliasType:
			if t.Next == nil || !anchors[t.Next.Value] {
				problem = "this alias has no anchor; put a value that begins with * in quotes"
			}
		}
		if problem != "" {
			return fmt.Errorf("line %d: %s", t.Position.Line, problem)
		}
	}
	return nil
}

// pasteHint points out hard-to-see characters that pasting from a page or an editor leaves in a file.
func pasteHint(content string) string {
	switch content = "\n" + content; {
	case strings.Contains(content, "\n```"):
		return "; remove the ``` lines around it"
	case strings.Contains(content, "\u00a0"):
		return "; replace its non-breaking spaces with plain ones"
	case strings.Contains(content, "\n\t"):
		return "; indent with spaces, not tabs"
	}
	return ""
}

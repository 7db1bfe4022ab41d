package dashboard

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

var errNoList = errors.New("the dashboard cannot find where this list goes; add the value to the file yourself")

// withListItem returns the document with item at the start of the list at path. It only inserts text, so comments stay.
// A list replaces that of a lower layer, so one that is new to the file begins with the items that were inherited.
func (d document) withListItem(path []string, item string, inherited []string) (document, error) {
	block, err := d.get(path[0])
	if err != nil {
		return "", err
	}
	var quoted []string
	for _, value := range slices.Concat([]string{item}, inherited) {
		quoted = append(quoted, strconv.Quote(value))
	}
	newList := "[" + strings.Join(quoted, ", ") + "]"
	if onlyComments(block) {
		return d.set(path[0], block+blockEntry(path, newList))
	}
	file, err := parser.ParseBytes([]byte(block), 0)
	if err != nil {
		return "", errNoList
	}

	node, colon := file.Docs[0].Body, (*token.Token)(nil)
	rest := path
	for ; len(rest) > 0; rest = rest[1:] {
		entry := entryOf(node, rest[0])
		if entry == nil {
			break
		}
		node, colon = entry.Value, entry.Start
	}
	mapping, _ := node.(*ast.MappingNode)
	list, _ := node.(*ast.SequenceNode)
	switch {
	case node.Type() == ast.NullType:
		block = insertAfter(block, colon, " "+flowValue(rest, newList))
	case len(rest) == 0 && list != nil && list.IsFlowStyle:
		block = insertAfter(block, list.Start, quoted[0]+separator(len(list.Values)))
	case len(rest) == 0 && list != nil:
		block = insertAbove(block, list.Start, "- "+quoted[0])
	case len(rest) > 0 && mapping != nil && mapping.IsFlowStyle:
		block = insertAfter(block, mapping.Start, rest[0]+": "+flowValue(rest[1:], newList)+separator(len(mapping.Values)))
	case len(rest) > 0 && mapping != nil:
		block = insertAbove(block, mapping.Values[0].Key.GetToken(), blockEntry(rest, newList))
	default:
		return "", errNoList
	}
	return d.set(path[0], block)
}

func entryOf(node ast.Node, key string) *ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, entry := range mapping.Values {
			if strings.EqualFold(entry.Key.GetToken().Value, key) {
				return entry
			}
		}
	}
	return nil
}

// blockEntry nests a value under keys, a line for each.
func blockEntry(keys []string, value string) string {
	var lines []string
	for depth, key := range keys {
		lines = append(lines, strings.Repeat("  ", depth)+key+":")
	}
	return strings.Join(lines, "\n") + " " + value
}

// flowValue nests a value under keys, in braces.
func flowValue(keys []string, value string) string {
	for _, key := range slices.Backward(keys) {
		value = "{" + key + ": " + value + "}"
	}
	return value
}

func separator(itemsAfter int) string {
	if itemsAfter == 0 {
		return ""
	}
	return ", "
}

// insertAfter puts text after a token of one character.
func insertAfter(block string, at *token.Token, text string) string {
	lines := strings.Split(block, "\n")
	line := []rune(lines[at.Position.Line-1])
	column := min(at.Position.Column, len(line))
	lines[at.Position.Line-1] = string(line[:column]) + text + string(line[column:])
	return strings.Join(lines, "\n")
}

// insertAbove puts lines above a token's, indented like it.
func insertAbove(block string, at *token.Token, text string) string {
	lines := strings.Split(block, "\n")
	line := lines[at.Position.Line-1]
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	return strings.Join(slices.Insert(lines, at.Position.Line-1, indent+strings.ReplaceAll(text, "\n", "\n"+indent)), "\n")
}

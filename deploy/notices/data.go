package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A source is a row of a table in the docs that has sourceHeading.
type source struct{ name, gives, licence string }

const sourceHeading = "| Source | Gives | Licence |"

func dataSources(root string) ([]source, error) {
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md")) // the pattern is valid
	var all []source
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			return nil, err
		}
		inTable := false
		for line := range strings.Lines(string(text)) {
			switch line = strings.TrimSpace(line); {
			case strings.EqualFold(line, sourceHeading):
				inTable = true
			case !strings.HasPrefix(line, "|"):
				inTable = false
			case inTable && !strings.HasPrefix(line, "|-"):
				cells := strings.Split(strings.ReplaceAll(strings.Trim(line, "| "), "`", ""), " | ")
				if len(cells) != 3 {
					return nil, fmt.Errorf("%s: this row needs a source, what it gives and its licence: %s", page, line)
				}
				all = append(all, source{cells[0], cells[1], cells[2]})
			}
		}
	}
	if len(all) == 0 {
		return nil, errors.New("docs/ lists no sources; run this from the repository's root")
	}
	return all, nil
}

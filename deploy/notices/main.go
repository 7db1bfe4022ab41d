// Notices writes the third-party notices that ship with sluice. From the repository's root:
//
//	go run ./deploy/notices THIRD_PARTY_NOTICES.txt
//
// It takes the modules from what the binary links, and the data's sources from the docs, so it has no list of its own to go stale.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"
)

const introduction = `THIRD-PARTY NOTICES

sluice contains the work listed here, each part under its own licence.
This file is generated. It grants no licence to sluice itself.
`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./deploy/notices FILE")
	}
	text, err := notices(".")
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// notices returns the notices of the repository at root.
func notices(root string) (string, error) {
	sources, err := dataSources(root)
	if err != nil {
		return "", err
	}
	modules, err := linkedModules(root)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.WriteString(introduction)
	heading(&out, "Data, models and compiled libraries")
	for _, s := range sources {
		fmt.Fprintf(&out, "%s\n    Gives:   %s\n    Licence: %s\n\n", s.name, s.gives, s.licence)
	}
	for _, m := range modules {
		heading(&out, m.name)
		for _, file := range m.licences {
			text, err := os.ReadFile(file)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&out, "--- %s\n\n%s\n\n", strings.TrimLeft(strings.TrimPrefix(file, m.dir), `/\`), strings.Trim(string(text), "\r\n"))
		}
	}
	return out.String(), nil
}

func heading(out *strings.Builder, title string) {
	fmt.Fprintf(out, "\n%[1]s\n%[2]s\n%[1]s\n\n", strings.Repeat("=", 80), title)
}

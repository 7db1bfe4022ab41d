// Package labelled reads the files of model-labelled prompts that train and test the classifier.
//
// A line "# LABEL GAIN" opens a section, and each line after it is one text, with \n for a line break.
// GAIN, from 0 to 10, is how much such a prompt gains from a strong model. A line that starts with // is a comment.
package labelled

import (
	"fmt"
	"os"
	"strings"
)

// A Prompt is a text with its section's labels.
type Prompt struct {
	Text, Label string
	Gain        float64 // from 0 to 1
}

// Read returns the prompts of the files, in order.
func Read(paths ...string) ([]Prompt, error) {
	var prompts []Prompt
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var section Prompt
		for i, line := range strings.Split(string(data), "\n") {
			switch line = strings.TrimSpace(line); {
			case line == "" || strings.HasPrefix(line, "//"):
			case strings.HasPrefix(line, "# ") || section.Label == "":
				if _, err := fmt.Sscanf(line, "# %s %g", &section.Label, &section.Gain); err != nil {
					return nil, fmt.Errorf("%s:%d: open a section with \"# LABEL GAIN\": %w", path, i+1, err)
				}
			default:
				prompts = append(prompts, Prompt{strings.ReplaceAll(line, `\n`, "\n"), section.Label, section.Gain / 10})
			}
		}
	}
	return prompts, nil
}

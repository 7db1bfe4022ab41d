package detect

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
	"unicode"
)

type labelledPrompt struct {
	Source, Text, Level string
	Spans               []struct{ Start, End int } // in code points
}

type share struct{ hits, total int }

func (s *share) count(hit bool) {
	if s.total++; hit {
		s.hits++
	}
}

func (s *share) percent() float64 { return 100 * float64(s.hits) / float64(s.total) }

// hiddenRunes says for each character of text whether a finding covers it.
func hiddenRunes(text string, found []Finding) (hidden []bool) {
	for at := range text {
		hidden = append(hidden, slices.ContainsFunc(found, func(f Finding) bool { return f.Start <= at && at < f.End }))
	}
	return hidden
}

// The prompts are model-written and model-labelled, and are not trained on. Thresholds were chosen with them in view,
// so this guards against a worse retraining; the scores in the docs come from prompts-unseen.jsonl.
func TestPromptsInTwentyLanguages(t *testing.T) {
	file, err := os.Open("testdata/prompts-validation.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var caught, around, changed, private share
	caughtIn := map[string]*share{}
	for rows := json.NewDecoder(file); rows.More(); {
		var p labelledPrompt
		if err := rows.Decode(&p); err != nil {
			t.Fatal(err)
		}
		found, err := Builtin().Detect(t.Context(), p.Text)
		if err != nil {
			t.Fatal(err)
		}
		switch p.Level {
		case "S1":
			changed.count(len(found) > 0)
		case "S3":
			private.count(slices.ContainsFunc(found, func(f Finding) bool { return f.Rule == documentRule }))
		case "S2":
			if caughtIn[p.Source] == nil {
				caughtIn[p.Source] = new(share)
			}
			runes, hidden := []rune(p.Text), hiddenRunes(p.Text, found)
			for _, s := range p.Spans {
				whole := true
				for i := s.Start; i < s.End; i++ {
					whole, runes[i] = whole && (hidden[i] || isSeparator(runes[i])), ' '
				}
				caught.count(whole)
				caughtIn[p.Source].count(whole)
			}
			for i, r := range runes {
				if unicode.IsLetter(r) || unicode.IsNumber(r) {
					around.count(hidden[i])
				}
			}
		}
	}
	if caught.percent() < 93 || private.percent() < 90 || around.percent() > 2 || changed.percent() > 3 {
		t.Errorf("values caught %v, private to S3 %v, text around hidden %v, harmless changed %v", caught, private, around, changed)
	}
	for language, s := range caughtIn {
		if s.percent() < 75 {
			t.Errorf("%s: values caught %v", language, *s)
		}
	}
}

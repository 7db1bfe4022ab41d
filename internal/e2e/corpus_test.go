package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

func TestEveryPromptComesBackIdenticalOrStaysOffTheCloud(t *testing.T) {
	files := must(filepath.Glob("../../../shared/data/privacy/dev-*.jsonl"))
	if len(files) == 0 {
		t.Skip("the labelled prompts are not beside the repository")
	}
	s := start(t, setup{})
	levels := map[string]int{}
	for _, file := range files {
		for line := range bytes.Lines(must(os.ReadFile(file))) {
			id, text := gjson.GetBytes(line, "id").Str, gjson.GetBytes(line, "text").Str
			before := len(s.Requests())
			o := s.ask(t, question{Text: text, Stream: true})
			sent := s.Requests()[before:]
			switch levels[o.Level]++; {
			case o.Level == "S3":
				if len(sent) > 0 || o.Status != http.StatusServiceUnavailable {
					t.Errorf("%s is S3, and got %+v after %d requests to the cloud", id, o, len(sent))
				}
			case o.Error != "" || o.Text != text || len(sent) != 1:
				t.Errorf("%s came back as %+v", id, o)
			case (sent[0].Get("messages|@reverse|0.content").Str == text) != (o.Level == "S1"):
				t.Errorf("%s is %s, and the cloud got %s", id, o.Level, sent[0].Body)
			}
		}
	}
	if t.Log(levels); len(levels) != 3 {
		t.Errorf("the prompts had the levels %v", levels)
	}
}

package eval

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

// builtin gives the levels of the default configuration.
func builtin(t *testing.T) func(string) (string, []detect.Finding, error) {
	return func(text string) (string, []detect.Finding, error) {
		findings, err := detect.Builtin().Detect(t.Context(), text)
		level := "S1"
		for _, f := range findings {
			switch f.Kind {
			case detect.Password, detect.PrivateKey, detect.Payroll, detect.Medical, detect.Financial:
				level = "S3"
			default:
				level = max(level, "S2")
			}
		}
		return level, findings, err
	}
}

func TestPrivacyCountsCodePointsAndWholeValues(t *testing.T) {
	rows := "\ufeff" + `{"text":"éé ab-c de","level":"S2","spans":[{"start":3,"end":7,"kind":"A"},{"start":8,"end":10,"kind":"B"}]}` +
		"\r\n\r\n" + `{"text":"fine","level":"s1"}` + "\n" + `{"text":"chart","level":"S3"}`
	var out strings.Builder
	err := Privacy(&out, strings.NewReader(rows), 0, func(text string) (string, []detect.Finding, error) {
		level := map[string]string{"fine": "S1", "chart": "S3", "éé ab-c de": "S2"}[text]
		return level, []detect.Finding{{Start: 2, End: 7}, {Start: 8, End: 11}}, nil
	})
	want := `harmless changed                    0.0%  (0 of 1)
harmless sent to S3                 0.0%  (0 of 1)
private documents sent to S3      100.0%  (1 of 1)
text around values hidden          50.0%  (1 of 2)
texts with values sent to S3        0.0%  (0 of 1)
values caught                      50.0%  (1 of 2)
values caught: A                  100.0%  (1 of 1)
values caught: B                    0.0%  (0 of 1)
`
	if err != nil || out.String() != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, &out, want)
	}
}

func TestPrivacyNamesTheBadLine(t *testing.T) {
	for rows, want := range map[string]string{
		"\n":                                     "no rows",
		"\ntext,level":                           "line 2 is not a JSON object",
		"{\"text\":\"M\xfcller\"}":               "line 1 is not UTF-8",
		`{"text":1}`:                             "wrong type",
		`{"level":"S1"}`:                         `line 1: the row needs a "text"`,
		`{"text":"a"}`:                           `needs a "level"`,
		`{"text":"a","level":"S2","spans":[{}]}`: "whole numbers",
	} {
		if err := Privacy(&bytes.Buffer{}, strings.NewReader(rows), 0, builtin(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", rows, err, want)
		}
	}
}

// Run with -v to see the scores.
func TestBuiltinOnPublicData(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/data/privacy/dev-*.jsonl")
	if len(files) == 0 {
		t.Skip("the public data is not here")
	}
	var rows, out bytes.Buffer
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		rows.Write(append(data, '\n'))
	}
	if err := Privacy(&out, &rows, 0, builtin(t)); err != nil {
		t.Fatal(err)
	}
	t.Log("\n", &out)
	for line := range strings.Lines(out.String()) {
		if strings.HasPrefix(line, "values caught: EMAIL") && !strings.Contains(line, "100.0%") {
			t.Error("an email was missed:", line)
		}
	}
}

package telemetry

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-proxy/sluice/internal/audit"
)

func reportOf(t *testing.T, log string) *Report {
	t.Helper()
	r := NewReport()
	if err := r.Read(strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	return r
}

// Every later release must read this file to the same sums.
func TestReportReadsVersion1(t *testing.T) {
	r := reportOf(t, read(t, "testdata/audit-v1.jsonl"))
	want := Sums{
		Requests: 5, Failed: 1, S1: 2, S2: 1, S3: 1, Redactions: 3, Actions: 1, InputTokens: 3410, OutputTokens: 345,
		Priced: 3, Unpriced: 1, Spent: 0.75, Compared: 2, Baseline: 3, Saved: 2.75, ShadowSaved: 0.125,
	}
	want.Trials = r.Total.Trials // it has no trials, and only splits the saving by tier
	if r.Total != want {
		t.Errorf("got %+v\nwant %+v", r.Total, want)
	}
	text := strings.Join(strings.Fields(r.String()), " ")
	for _, row := range []string{
		"2026-03-01 1 0 0 1 0 3 1000 100 $0.2500 $1.7500 0",
		"2026-03-02 4 1 2 0 1 0 2410 245 $0.5000 $1.0000 1",
		"shop 2 0 0 1 1 3 1400 140 $0.2500 $2.7500 0",
		"agent 2 0 2 0 0 0 2010 205 $0.5000 unknown 1",
		"openai/house-model 1 0 1 0 0 0 10 5 unknown unknown 1",
		"Spent: $0.7500. Saved: $2.7500, 92% of the $3.0000",
	} {
		if !strings.Contains(text, row) {
			t.Errorf("no %q in\n%s", row, r)
		}
	}
}

func TestReportReadsFilesAsTheyAreSaved(t *testing.T) {
	log := read(t, "testdata/audit-v1.jsonl")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	for name, variant := range map[string]string{
		"CRLF":             strings.ReplaceAll(log, "\n", "\r\n"),
		"BOM":              "\ufeff" + strings.ReplaceAll(log, "\n", "\n\ufeff"),
		"UTF-16":           utf16,
		"blank rows":       "\n" + strings.ReplaceAll(log, "\n", "\n \n\n"),
		"no final newline": strings.TrimSpace(log),
		"zeros at the end": log + "\x00\x00\x00",
		"new members":      strings.ReplaceAll(log, `"route"`, `"later":[1],"route"`),
	} {
		if got, want := reportOf(t, variant), reportOf(t, log); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestReportLeavesOutALineCutAnywhere(t *testing.T) {
	line := strings.Replace(goldenLine(t), "shop", "café", 1)
	for n := 1; n < len(line)-1; n++ {
		if r := reportOf(t, line[:n]+"\n"+line+line[:n]); r.Cut != 2 || r.Total.Requests != 1 || !strings.Contains(r.String(), "left out: 2") {
			t.Fatalf("cut at %d: %s", n, r)
		}
	}
}

func TestReportRefusesOtherFiles(t *testing.T) {
	for line, want := range map[string]string{
		`{"level":"info","msg":"request"}`:    "line 2 is not a line of sluice's audit log",
		`{"v":1,"cost":"1"}`:                  "line 2 is damaged",
		"day,client":                          "line 2 is not a line of sluice's audit log",
		`{"v":2,"status":"ok"}`:               "line 2 has version 2",
		strings.Repeat("x", audit.MaxLine+10): "line 2 is longer than 1 MiB",
	} {
		if err := NewReport().Read(strings.NewReader(goldenLine(t) + line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReportQuotesControlCharacters(t *testing.T) {
	if text := reportOf(t, strings.Replace(goldenLine(t), "shop", `\u001b[2J\n`, 1)).String(); strings.Contains(text, "\x1b") {
		t.Errorf("got %q", text)
	}
}

// The first release wrote this file, and printed this line for it.
func TestReportReadsAReleasedLog(t *testing.T) {
	const want = "Requests: 8. Spent: $0.0006. Saved: $0.0008, 54% of the $0.0014 that the models named by clients would have cost."
	if text := reportOf(t, read(t, "../audit/testdata/released.jsonl")).String(); !strings.Contains(text, want) || strings.Contains(text, "TEAM") {
		t.Errorf("got\n%s", text)
	}
}

func TestReportSetsObservedRequestsApart(t *testing.T) {
	var log strings.Builder
	for _, members := range []string{
		`"team":"hr","level":"S2","redactions":1,"kinds":{"PHONE":1}`,
		`"team":"sales","observed":true,"level":"S2","redactions":2,"kinds":{"EMAIL":2}`,
		`"team":"sales","observed":true,"level":"S3","kinds":{"PASSWORD":1}`,
		`"team":"sales","observed":true,"level":"S1","actions":["blocked"]`,
		`"team":"sales","observed":true,"level":"S3","kinds":{"PASSWORD":1},"error":"budget_exceeded"`,
	} {
		log.WriteString(`{"v":1,"time":"2026-03-02T00:00:00Z","status":200,` + members + "}\n")
	}
	text := strings.Join(strings.Fields(reportOf(t, log.String()).String()), " ")
	for _, want := range []string{"nothing was protected in 3 of 5 requests", "WOULD BLOCK sales 3 1 2 1 1 Found in them: EMAIL 2, PASSWORD 1.", "hr 1 0 0 1 0 1", "sales 4 1 0 0 0 0"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

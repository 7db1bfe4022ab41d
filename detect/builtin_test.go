package detect

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// values returns what d's findings of one kind cover.
func values(t *testing.T, d Detector, text string, kind Kind) (covered []string) {
	t.Helper()
	findings, err := d.Detect(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		if f.Kind == kind {
			covered = append(covered, text[f.Start:f.End])
		}
	}
	return covered
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func wrap(text string, width int) string {
	var lines []string
	for line := range slices.Chunk([]byte(text), width) {
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n")
}

var spellings = []struct {
	kind                 Kind
	before, value, after string
}{
	{Card, "卡号：", "４１１１　１１１１　１１１１　１１１１", "。"},
	{Card, "\u200b", "4111\u00a01111\u202f1111\u200b 1111", "\u200b"},
	{Card, "a=1&n=", "4111+1111+1111+1111", "&b=2"},
	{SSN, "é ", "219\u201109\u20139999", ""},
	{Phone, "", "+٩٧١ ٥٠ ١٢٣ ٤٥٦٧", ""},
	{Phone, "?to=", "%2B1%20415%20555%200132", "&x=1"},
	{Email, `{"body":"hi\n`, `j\u00fcrgen\u0040example.com`, `\nbye \ud83d\ude00"}`},
	{Email, `"{\"a\":\"x\\n`, `ann@example.com`, `\\n\"}"`},
	{Email, "next=%2F%3Fu%3D", "ann%2540example.com", ""},
	{Email, "&lt;", "ann&#64;example.com", "&gt;"},
	{Email, "\xff\xfe ", `ann\_lee@example.com`, " \xc3"},
	{Password, `{"out":"{\"password\": \"`, `p\\\"q1w2\/e3`, `\"}"}`},
	{Password, "my password is “", "hunter2", "”"},
	{Password, "密码：", "ａｂｃ１２３４５", "，谢谢"},
	{Password, "user=ann&password=", "two%20words%261%22x", "&next=1"},
	{Secret, "amqp://app:", "p%40ss%2Fw0%20rd", "@mq.internal/"},
	{Email, "data:text/plain;base64,", encode("写信给 ann@example.com"), ")"},
	{Password, "config: ", encode(encode("DB_PASSWORD=Xy7pq91")), "\n"},
	{SSN, "file:\n", wrap(encode(strings.Repeat("some filler. ", 20)+"219-09-9999"), 76), "\nthanks"},
}

func TestFindingsCoverTheOriginalBytes(t *testing.T) {
	for _, c := range spellings {
		if got := values(t, Builtin(), c.before+c.value+c.after, c.kind); !slices.Equal(got, []string{c.value}) {
			t.Errorf("%s: got %q, want %q", c.kind, got, c.value)
		}
	}
}

func TestChunksGiveTheSameFindings(t *testing.T) {
	var text strings.Builder
	for _, c := range spellings {
		text.WriteString(c.before + c.value + c.after + "\n\n")
	}
	for _, c := range secretCases(1, 1) {
		text.WriteString(c.text + "\n\n")
	}
	byRules := func(chunk int) []Finding {
		findings, err := builtin{chunk, scan}.Detect(t.Context(), text.String())
		if err != nil {
			t.Fatal(err)
		}
		// What the learned detectors say of a whole document depends on how much of it they see.
		return Merge(slices.DeleteFunc(findings, func(f Finding) bool {
			return slices.Contains([]Kind{Person, Address, Payroll, Medical, Financial}, f.Kind)
		}))
	}
	want := byRules(text.Len())
	for _, chunk := range []int{131, 1000, 4099} {
		got := byRules(chunk)
		for i := range max(len(got), len(want)) {
			if i >= len(got) || i >= len(want) || got[i] != want[i] {
				t.Fatalf("chunks of %d: got %v, want %v", chunk, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
			}
		}
	}
}

func TestUnreadTextIsAnError(t *testing.T) {
	for _, text := range []string{"short", strings.Repeat("long\n", 100)} {
		crashing := builtin{100, func(context.Context, string, int, int) ([]Finding, error) { panic(text) }}
		if _, err := crashing.Detect(t.Context(), text); !errors.Is(err, errPanic) {
			t.Errorf("after a panic: %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := (builtin{100, scan}).Detect(ctx, text); !errors.Is(err, context.Canceled) {
			t.Errorf("after cancelling: %v", err)
		}
	}
}

func FuzzBuiltin(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.before + c.value + c.after)
	}
	for _, c := range secretCases(1, 1) {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		findings, err := Builtin().Detect(t.Context(), text)
		if err != nil {
			t.Fatal(err)
		}
		for i, f := range findings {
			if f.Start < 0 || f.Start >= f.End || f.End > len(text) || i > 0 && f.Start < findings[i-1].Start ||
				utf8.ValidString(text) && !utf8.ValidString(text[f.Start:f.End]) {
				t.Fatalf("bad range in %v", findings)
			}
		}
	})
}

// One run that spans many chunks must not be read again by each. Equal speeds mean linear time.
func BenchmarkOneLongRun(b *testing.B) {
	for _, unit := range []string{"a", "sk-", encode("fine??"), strings.Repeat(encode("fine??"), 8) + "\n"} {
		for _, size := range []int{1 << 20, 10 << 20} {
			benchmark(b, fmt.Sprintf("%d/%d", len(unit), size), strings.Repeat(unit, size/len(unit)))
		}
	}
}

func benchmark(b *testing.B, name, text string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			if _, err := Builtin().Detect(b.Context(), text); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkBuiltin(b *testing.B) {
	for name, file := range map[string]string{"prose": "testdata/Isaac.Newton-Opticks.txt", "code": "net/http/server.go"} {
		data, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", file))
		if err != nil {
			b.Skip("Go's sources are not here")
		}
		benchmark(b, name, string(data))
	}
}

package governor

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

func read(path, content string) Round {
	return Round{Call: jsonCall("Read", map[string]any{"file_path": path}), Result: content}
}

func trimmed(calls []Round) []string {
	results := make([]string, len(calls))
	for i, call := range calls {
		results[i] = call.Result
	}
	for _, cut := range Trim(context.Background(), calls) {
		results[cut.Call] = results[cut.Call][:cut.Start] + cut.Text + results[cut.Call][cut.End:]
	}
	return results
}

func TestTrimProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var calls []Round
	var before []string
	changes, stubs := 0, 0
	for round := range 200 {
		text := strings.Repeat([]string{"密码", "a line\n", "é\r\n", "x"}[random.IntN(4)], random.IntN(900))
		calls = append(calls, read(string(rune('a'+random.IntN(6))), text))
		now := trimmed(calls)
		for i, result := range now {
			if !utf8.ValidString(result) || len(result) > len(calls[i].Result) || i >= len(now)-2 && result != calls[i].Result {
				t.Fatalf("round %d: result %d is damaged", round, i)
			}
			if i < len(before) && before[i] != calls[i].Result && result != before[i] {
				t.Fatalf("round %d: result %d was cut again", round, i)
			}
			if result == replacedText {
				stubs++
			}
		}
		if !slices.Equal(before, now[:len(before)]) {
			changes++
		}
		before = now
	}
	if changes > 200/trimStep || stubs == 0 {
		t.Errorf("the prefix changed in %d rounds, with %d stubs", changes, stubs)
	}
}

func TestOnlyReadsAreStubbed(t *testing.T) {
	for script, want := range map[string]bool{"cat a.go": true, "sed -n 1,90p a.go": true, "go test ./...": false} {
		calls := slices.Repeat([]Round{{Call: bash(script), Result: strings.Repeat("line\n", 500)}}, keepWhole+trimStep)
		if got := trimmed(calls)[0] == replacedText; got != want {
			t.Errorf("%s: stubbed is %v", script, got)
		}
	}
}

func tokenCounter() func(string) int {
	encoding, known := codec.NewO200kBase(), map[string]int{}
	return func(text string) int {
		if _, ok := known[text]; !ok {
			known[text], _ = encoding.Count(text)
		}
		return known[text]
	}
}

// TestTrimSavings measures conversations that read one of Go's source files a round.
func TestTrimSavings(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "*", "*.go"))
	files = slices.DeleteFunc(files, func(name string) bool {
		info, err := os.Stat(name)
		return err != nil || info.Size() < 4<<10 || info.Size() > 40<<10 || strings.HasSuffix(name, "_test.go")
	})
	const conversations, rounds, prompt, perCall = 5, 33, 1500, 50
	random, count := rand.New(rand.NewPCG(1, 2)), tokenCounter()
	var tokens, cost [2][rounds + 1]float64 // untrimmed and trimmed, by round
	for range conversations {
		var calls []Round
		var sent [2][]string
		for round := 1; round <= rounds; round++ {
			name := files[random.IntN(len(files))]
			content, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			calls = append(calls, read(name, string(content)))
			for arm, results := range [2][]string{append(sent[0], string(content)), trimmed(calls)} {
				total, cached, same := prompt, min(round-1, 1)*prompt, true
				for i, result := range results {
					total += perCall + count(result)
					if same = same && i < len(sent[arm]) && sent[arm][i] == result; same {
						cached = total
					}
				}
				tokens[arm][round] += float64(total)
				cost[arm][round] += float64(total) - 0.9*float64(cached)
				sent[arm] = results
			}
		}
	}
	saved := func(figures [2][rounds + 1]float64, from, to int) float64 {
		var sums [2]float64
		for round := from; round <= to; round++ {
			sums[0], sums[1] = sums[0]+figures[0][round], sums[1]+figures[1][round]
		}
		return 100 * (1 - sums[1]/sums[0])
	}
	t.Logf("round 30: %.0f tokens untrimmed, %.0f trimmed", tokens[0][30]/conversations, tokens[1][30]/conversations)
	t.Logf("fewer tokens: %.1f%% in round 29, %.1f%% in round 30, %.1f%% in rounds 30-33, %.1f%% in rounds 1-30",
		saved(tokens, 29, 29), saved(tokens, 30, 30), saved(tokens, 30, 33), saved(tokens, 1, 30))
	t.Logf("lower cost with cached input at a tenth: %.1f%% in rounds 1-10, %.1f%% in rounds 1-30", saved(cost, 1, 10), saved(cost, 1, 30))
	if saved(tokens, 30, 30) < 85 || saved(cost, 1, 30) <= 0 {
		t.Error("trimming saves too little")
	}
}

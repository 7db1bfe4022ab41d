// Generate writes presets/models.tsv from LiteLLM's price file. From the repository's root:
//
//	go run ./internal/catalog/generate [FILE]
//
// Without FILE it downloads the current one.
package main

import (
	"bytes"
	_ "embed" // for newer
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/catalog"
)

const priceFile = "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"

// newer holds models that the price file does not have yet, in its format. Once it has one, its entry wins.
//
//go:embed newer.json
var newer []byte

// wanted picks each host's models. The price file has thousands, and every row costs start-up time.
var wanted = []struct{ host, names string }{
	{"anthropic", `^claude-`},
	{"azure", `^(gpt-[4-9]|o\d|text-embedding-)`},
	{"bedrock", `^(anthropic\.claude-|openai\.gpt-)`},
	{"deepseek", `^deepseek-(chat|reasoner|flash|v[4-9])`},
	{"gemini", `^gemini-(\d|embedding|(flash|flash-lite|pro)-latest)`},
	{"groq", `^(openai|qwen)/`},
	{"minimax", `^MiniMax-`},
	{"mistral", `^(mistral-(large|medium|small|embed)|(code|dev|magi)stral-.*latest)`},
	{"openai", `^(gpt-|o\d|chat-latest|text-embedding-|omni-moderation-)`},
	{"openrouter", `^(anthropic|deepseek|google|openai)/`},
	{"vertex", `^(claude-|google/gemini-\d)`},
}

// special matches models that are no general text models, or that few accounts may call.
var special = regexp.MustCompile(`[:@]|-(search|realtime|tts|image|live|exp|computer|cyber|law|healthcare|rosalind|daybreak|decisions|safeguard|deep-research|audio-preview|native-audio)`)

func main() {
	log.SetFlags(0)
	prices, err := read(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	table, err := generate(prices, time.Now())
	if err == nil {
		err = os.WriteFile("presets/models.tsv", []byte(table), 0o644) //nolint:gosec // a source file
	}
	if err != nil {
		log.Fatal(err)
	}
}

func read(args []string) ([]byte, error) {
	if len(args) > 0 {
		return os.ReadFile(args[0])
	}
	resp, err := (&http.Client{Timeout: time.Minute}).Get(priceFile)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", priceFile, resp.Status)
	}
	return io.ReadAll(resp.Body)
}

func generate(prices []byte, today time.Time) (string, error) {
	all := new(catalog.Catalog)
	for _, file := range [][]byte{newer, prices} {
		if err := all.LoadLiteLLM(bytes.NewReader(file)); err != nil {
			return "", err
		}
	}
	var table strings.Builder
	fmt.Fprintf(&table, "# Written by `go run ./internal/catalog/generate` on %s, from LiteLLM's price file and internal/catalog/quirks.txt.\n", today.Format(time.DateOnly))
	table.WriteString("# Prices are dollars per million tokens at the standard rate; 0 is unknown (free as an input price), and - is an empty list.\n" +
		"# Surcharges for very long prompts are left out. A retired model stays for a year, so that sluice knows to avoid it.\n" +
		"# " + catalog.Columns + "\n")
	kept := new(catalog.Catalog)
	for _, w := range wanted {
		isWanted := regexp.MustCompile(w.names).MatchString
		for _, name := range all.Names(w.host) { // sorted, so a dated name comes after its undated one
			m, _ := all.Lookup(w.host, name)
			if isWanted(name) && !special.MatchString(name) && !m.Retired(today.AddDate(-1, 0, 0)) && !isImplied(kept, m) {
				kept.Add(m)
				table.WriteString(m.Row() + "\n")
			}
		}
	}
	return table.String(), nil
}

// isImplied reports whether a dated name would find the same price and date under its undated one.
func isImplied(kept *catalog.Catalog, m catalog.Model) bool {
	host, name, _ := strings.Cut(m.Name, "/")
	found, ok := kept.Lookup(host, name)
	return ok && host != "openrouter" && found.Input == m.Input && found.Output == m.Output && found.Retires == m.Retires
}

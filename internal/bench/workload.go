package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// texts are real lines of prose and code, escaped for JSON.
type texts []string

// germanTexts holds prompts in twenty languages. Its path starts from the repository's root.
const germanTexts = "detect/testdata/prompts-validation.jsonl"

// loadTexts reads a file of {"text"} lines, or only those of one source. Without a file it takes Go's documentation and source.
func loadTexts(file, source string) (texts, error) {
	read := goTexts
	if file != "" {
		read = func() ([]byte, error) { return rowTexts(file, source) }
	}
	raw, err := read()
	if err != nil {
		return nil, err
	}
	var all texts
	for line := range strings.Lines(string(raw)) {
		if strings.TrimSpace(line) != "" && len(line) < 600 && !isPrivate(line) {
			all = append(all, jsonscan.Escape(line))
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no texts", file)
	}
	return all, nil
}

// isPrivate picks the lines that would keep a request from the provider. Those with other findings stay in, as in real traffic.
func isPrivate(line string) bool {
	found, err := detect.Builtin().Detect(context.Background(), line)
	return err != nil || slices.ContainsFunc(found, func(f detect.Finding) bool {
		return slices.Contains([]detect.Kind{detect.Password, detect.PrivateKey, detect.Payroll, detect.Medical, detect.Financial}, f.Kind)
	})
}

func rowTexts(file, source string) (raw []byte, err error) {
	rows, err := os.ReadFile(file)
	for row := range bytes.Lines(rows) {
		if (source == "" || gjson.GetBytes(row, "source").Str == source) && gjson.GetBytes(row, "level").Str != "S3" {
			raw = append(append(raw, gjson.GetBytes(row, "text").Str...), '\n')
		}
	}
	return raw, err
}

func goTexts() (raw []byte, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"doc/go_spec.html", "doc/go_mem.html", "src/net/http/server.go", "src/net/http/transport.go", "src/database/sql/sql.go"} {
		content, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), name))
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(name, ".html") {
			content = regexp.MustCompile(`<[^>]*>`).ReplaceAll(content, nil)
		}
		raw = append(raw, content...)
	}
	return raw, nil
}

// add appends about size bytes of random lines, so that no two requests share a text.
func (t texts) add(body []byte, size int) []byte {
	for end := len(body) + size; len(body) < end; {
		body = append(body, t[rand.IntN(len(t))]...)
	}
	return body
}

func addValue(body []byte) []byte {
	return fmt.Appendf(body, `Mail user%d@example.org.\n`, rand.Uint32())
}

func addTwoValues(body []byte) []byte {
	return fmt.Appendf(addValue(body), `Or call +1 415 555 %04d.\n`, rand.IntN(10000))
}

// A workload writes a new request into a buffer.
type workload struct {
	key, title string
	streams    bool
	write      func(body []byte) []byte
	// config is YAML for a sluice of its own. Without it, the workload runs on the defaults.
	config string
}

const chatEnd = `"}]}`

func chatStart(body []byte, stream bool) []byte {
	return fmt.Appendf(body, `{"model":"gpt-4o","stream":%t,"messages":[{"role":"user","content":"`, stream)
}

// companyConfig takes the key that the clients send. The store's path starts from the config file.
const companyConfig = `
store: {url: "sqlite:bench.db"}
teams: {sales: {monthly_budget: 1000000000}}
auth: {keys: [{name: bench, team: sales, key: ` + clientKey + `}]}
`

func workloads(t, german texts) []workload {
	history := agentHistory(t)
	chat := func(t texts, stream bool) func([]byte) []byte {
		return func(b []byte) []byte { return append(t.add(addTwoValues(chatStart(b, stream)), 950), chatEnd...) }
	}
	return []workload{
		{key: "chat", title: "1 KB chat, cold, two values", write: chat(t, false)},
		{key: "stream", title: "200-event stream, no values added", streams: true, write: func(b []byte) []byte { return append(t.add(chatStart(b, true), 950), chatEnd...) }},
		{key: "markers", title: "200-event stream, split markers", streams: true, write: chat(t, true)},
		{key: "natural", title: "200-event stream, split stand-ins", streams: true, write: chat(t, true), config: "redact: {style: natural}"},
		{key: "agent", title: "agent turn of 400 KB, 20 values added, 2 KB new", write: func(b []byte) []byte { return append(t.add(append(b, history...), 2000), chatEnd...) }},
		{key: "text", title: "100 KB of new text", write: func(b []byte) []byte { return append(t.add(chatStart(b, false), 100_000), chatEnd...) }},
		{key: "company", title: "1 KB chat in German, with a team, a budget and the store", write: chat(german, false), config: companyConfig},
	}
}

// agentHistory is 12 tools and 60 rounds of reading files, up to the last result's text.
func agentHistory(t texts) []byte {
	b := []byte(`{"model":"gpt-4o","tools":[`)
	for i := range 12 {
		b = fmt.Appendf(b, `{"type":"function","function":{"name":"tool_%d","description":"`, i)
		b = append(t.add(b, 500), `","parameters":{"type":"object","properties":{"path":{"type":"string","description":"The file to read."}},"required":["path"]}}},`...)
	}
	b = t.add(append(b[:len(b)-1], `],"messages":[{"role":"system","content":"`...), 4000)
	b = append(b, `"},{"role":"user","content":"Find out why the server drops idle connections, and fix it.`...)
	const rounds = 60
	for i := range rounds + 1 {
		b = fmt.Appendf(b, `"},{"role":"assistant","content":"I will read the next file.","tool_calls":[{"id":"call_%d","type":"function","function":`+
			`{"name":"tool_0","arguments":"{\"path\":\"src/file%[1]d.go\"}"}}]},{"role":"tool","tool_call_id":"call_%[1]d","content":"`, i)
		if i%3 == 1 {
			b = addValue(b)
		}
		if i < rounds {
			b = t.add(b, 6150)
		}
	}
	return b
}

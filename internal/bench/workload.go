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
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// texts are real lines of prose and code, escaped for JSON.
type texts []string

func loadTexts(file string) (texts, error) {
	var raw []byte
	if file != "" {
		rows, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for row := range bytes.Lines(rows) {
			raw = append(append(raw, gjson.GetBytes(row, "text").Str...), '\n')
		}
	} else {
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
	}
	// Lines with findings are left out, so that a workload holds the values that it says.
	var all texts
	for line := range strings.Lines(string(raw)) {
		if found, err := detect.Builtin().Detect(context.Background(), line); err == nil && len(found) == 0 && strings.TrimSpace(line) != "" && len(line) < 600 {
			all = append(all, jsonscan.Escape(line))
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no texts", file)
	}
	return all, nil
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
}

const chatEnd = `"}]}`

func chatStart(body []byte, stream bool) []byte {
	return fmt.Appendf(body, `{"model":"gpt-4o","stream":%t,"messages":[{"role":"user","content":"`, stream)
}

func workloads(t texts) []workload {
	history := agentHistory(t)
	return []workload{
		{"chat", "1 KB chat, cold, two values", false, func(b []byte) []byte { return append(t.add(addTwoValues(chatStart(b, false)), 950), chatEnd...) }},
		{"stream", "200-event stream, nothing to restore", true, func(b []byte) []byte { return append(t.add(chatStart(b, true), 950), chatEnd...) }},
		{"markers", "200-event stream, split markers", true, func(b []byte) []byte { return append(t.add(addTwoValues(chatStart(b, true)), 950), chatEnd...) }},
		{"agent", "agent turn of 400 KB, 20 values, 2 KB new", false, func(b []byte) []byte { return append(t.add(append(b, history...), 2000), chatEnd...) }},
		{"text", "100 KB of new text", false, func(b []byte) []byte { return append(t.add(chatStart(b, false), 100_000), chatEnd...) }},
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

package engine

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/router"
)

var (
	folders       = flag.String("folders", "", "comma-separated folders of real files (default: Go's standard library)")
	conversations = flag.Int("conversations", 20, "how many coding conversations to make")
)

// realFiles lists the source files, docs and logs of each top folder in the roots.
func realFiles(t *testing.T) (projects [][]string) {
	roots := *folders
	if roots == "" {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			t.Fatal(err)
		}
		roots = filepath.Join(strings.TrimSpace(string(root)), "src")
	}
	for root := range strings.SplitSeq(roots, ",") {
		tops, _ := filepath.Glob(filepath.Join(root, "*"))
		for _, top := range tops {
			var files []string
			_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() && slices.Contains(strings.Fields(".go .py .js .ts .c .h .md .rst .txt .log .yaml .toml .sh"), filepath.Ext(path)) {
					files = append(files, path)
				}
				return nil
			})
			if len(files) >= 5 {
				projects = append(projects, files)
			}
		}
	}
	return projects
}

// In each of 50 turns an agent reads up to 8 KB of one of a project's files.
func TestHarmlessCodingConversationsStayWithTheCloud(t *testing.T) {
	c, err := config.Load(config.Sources{Flags: map[string]string{"redact.key": "k"}})
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(c, NewProcessState())
	if err != nil {
		t.Fatal(err)
	}
	type object = map[string]any
	projects, random, private := realFiles(t), rand.New(rand.NewPCG(1, 2)), 0
	for range *conversations {
		files := projects[random.IntN(len(projects))]
		var messages []object
		for turn := range 50 {
			path := files[random.IntN(len(files))]
			content, _ := os.ReadFile(path)
			if !utf8.Valid(content) {
				content = nil
			}
			call := object{"id": fmt.Sprint(turn), "function": object{"name": "read", "arguments": fmt.Sprintf(`{"path":%q}`, path)}}
			messages = append(messages, object{"role": "user", "content": "Now explain " + filepath.Base(path)}, object{"role": "assistant", "tool_calls": []object{call}},
				object{"role": "tool", "tool_call_id": fmt.Sprint(turn), "content": string(content[:min(len(content), 8<<10)])})
		}
		body, _ := json.Marshal(object{"messages": messages})
		req, err := chat.Dialect.Parse("", body, nil)
		if err != nil {
			t.Fatal(err)
		}
		job, err := e.Prepare(t.Context(), req, Client{})
		if err != nil {
			t.Fatal(err)
		}
		if job.Decision.Level == router.S3 {
			private++
			t.Log(filepath.Dir(files[0]), job.Decision.Reason)
		}
	}
	t.Logf("%d of %d conversations went to S3", private, *conversations)
	if private*100 > max(*conversations, 100) {
		t.Error("that is more than 1%")
	}
}

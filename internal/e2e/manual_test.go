package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	// A block of YAML that starts with a file's name is that file.
	namedFile = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	// A command follows a prompt and may go on after a backslash. Its output runs up to the next prompt.
	typedCommand = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?:[^$\n].*)?\n)*)`)
)

// The guides show real output. An ellipsis in it stands for anything.
func TestTheGuidesCommandsGiveWhatTheyShow(t *testing.T) {
	if _, err := exec.LookPath("curl"); (err != nil || runtime.GOOS == "windows") && os.Getenv("CI") != "true" {
		t.Skip("the guides need a POSIX shell and curl")
	}
	for _, page := range append(must(filepath.Glob("../../docs/guides/*.md")), "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			r, commands := newReader(t), 0
			for _, block := range fencedBlock.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
				if name := namedFile.FindStringSubmatch(block[2]); name != nil {
					writeFile(t, filepath.Join(r.dir, name[1]), block[2])
				}
				if block[1] != "console" {
					continue
				}
				for _, step := range typedCommand.FindAllStringSubmatch(block[2], -1) {
					r.follow(t, step[1], step[2])
					commands++
				}
			}
			if commands == 0 {
				t.Error("the page has no commands")
			}
		})
	}
}

// A reader types a page's commands into a shell. Only the providers' addresses and the port differ from a user's.
type reader struct {
	dir     string
	env     []string
	address string
}

const documentedAddress = "127.0.0.1:8402"

func newReader(t *testing.T) *reader {
	cloud := serve(t, new(fakecloud.Cloud)) + "/v1"
	return &reader{dir: t.TempDir(), env: []string{
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "OPENAI_API_KEY=" + clientKey, "ANTHROPIC_API_KEY=" + clientKey,
		"SLUICE_REDACT__KEY=docs", "SLUICE_LISTEN=127.0.0.1:0", "SLUICE_ADMIN__LISTEN=",
		"SLUICE_PROVIDERS__OPENAI__BASE_URL=" + cloud, "SLUICE_PROVIDERS__ANTHROPIC__BASE_URL=" + cloud, "SLUICE_PROVIDERS__OLLAMA__BASE_URL=" + stopped() + "/v1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}}
}

func (r *reader) shell(t *testing.T, line string) *exec.Cmd {
	cmd := command(t, r.env, "sh", "-c", strings.ReplaceAll(line, documentedAddress, r.address))
	cmd.Dir = r.dir
	return cmd
}

func (r *reader) follow(t *testing.T, line, shown string) {
	switch {
	case strings.HasPrefix(line, "export "):
		r.env = append(r.env, strings.Fields(line)[1:]...)
		return
	case strings.HasPrefix(line, "sluice serve"):
		r.address = launch(t, r.shell(t, "exec "+line)).await(t, `"base_url":"http://([^"]+)/v1"`)[1]
		return
	case strings.Contains(line, "-- claude"):
		line = strings.Replace(line, "claude", installed(t, "claude"), 1)
	}
	wanted := regexp.MustCompile(`(?s)^` + strings.NewReplacer("…\n", `(?:.*\n)?`, "…", ".*").Replace(regexp.QuoteMeta(strings.TrimSpace(shown)+"\n")) + `$`)
	// The proxy writes its audit lines a moment after it has answered.
	mayBeEarly := strings.Contains(line, "audit.jsonl")
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		out, err := r.shell(t, line).CombinedOutput()
		got := strings.TrimSpace(strings.ReplaceAll(string(out), "\r\n", "\n")) + "\n"
		if err == nil && wanted.MatchString(got) {
			return
		}
		if !mayBeEarly || time.Since(began) > patience/10 {
			t.Errorf("$ %s\n%s(%v)\nThe page shows:\n%s", line, got, err, shown)
			return
		}
	}
}

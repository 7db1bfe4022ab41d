package e2e

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

const payroll = "name,employee_id,gross_pay,income_tax,pension,net_pay\n" +
	"Dana Whitfield,E1041,5200.00,1040.00,260.00,3900.00\nOmar Haddad,E1042,6100.00,1342.00,305.00,4453.00\n" +
	"Priya Raman,E1043,4800.00,912.00,240.00,3648.00\nTom Becker,E1044,7300.00,1825.00,365.00,5110.00\n"

// readingPayroll starts a proxy whose cloud model has the agent read a payroll file, and returns the file's folder.
func readingPayroll(t *testing.T, a agent, with setup) (*sluice, string) {
	dir := t.TempDir()
	path := writeFile(t, filepath.Join(dir, "march.csv"), payroll)
	if with.cloud == nil {
		with.cloud = inTurn(func(fakecloud.Request) fakecloud.Reply { return a.read(path) })
	}
	s := start(t, with)
	t.Cleanup(func() { lacks(t, "the log", s.logged(), "march.csv", "Whitfield") })
	return s, dir
}

func failingLocally(t *testing.T, status int, message string) settings {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, `{"error":{"message":"`+message+`"}}`)
	}))
	return settings{"providers.desk.base_url": url + "/v1", "providers.desk.local": true, "local.model": "desk/any"}
}

func TestAnAgentShowsWhyItsRequestWasRefused(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		for cause, set := range map[string]settings{
			"local.model is not set": {"local.model": ""},
			"ollama serve":           nil,
			"too long":               failingLocally(t, http.StatusBadRequest, "the request exceeds the available context size"),
			"out of memory":          failingLocally(t, http.StatusInternalServerError, "out of memory"),
			"all slots are busy":     failingLocally(t, http.StatusTooManyRequests, "all slots are busy"),
		} {
			t.Run(cause, func(t *testing.T) {
				s, dir := readingPayroll(t, a, setup{set: set})
				shown, _ := a.command(t, s, dir, "What is in the file?").CombinedOutput() // it fails
				_, refusal, _ := strings.Cut(string(shown), "sluice kept")
				holds(t, "the agent's output", refusal, cause, "PAYROLL", "march.csv", "privacy.private: withhold")
				id := regexp.MustCompile(`Request id: (\w+)`).FindStringSubmatch(refusal)
				if id == nil {
					t.Fatalf("the agent shows no request id:\n%s", shown)
				}
				s.await(t, `"id":"`+id[1]+`"`)
				lacks(t, "the recording", s.Recording(), "5200.00")
			})
		}
	})
}

func TestTheCodingPresetWithholdsAPrivateResult(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		s, dir := readingPayroll(t, a, setup{preset: "coding"})
		holds(t, "the agent's output", string(output(t, a.command(t, s, dir, "What is in the file?"))), "Done.")
		holds(t, "the recording", s.Recording(), "withheld this tool result")
		lacks(t, "the recording", s.Recording(), "5200.00", "Whitfield")
	})
}

func TestClaudeCodeGoesOnAfterAPrivateTurn(t *testing.T) {
	for name, c := range map[string]struct {
		with   setup
		prompt string
	}{
		"a withheld result":    {setup{preset: "coding"}, "What is in the file?"},
		"an unanswered result": {setup{set: settings{"privacy.history": "placeholder"}}, "What is in the file?"},
		"an unanswered prompt": {setup{cloud: inTurn(), set: settings{"privacy.history": "placeholder"}}, private},
	} {
		t.Run(name, func(t *testing.T) {
			s, dir := readingPayroll(t, claudeCode, c.with)
			first := claudeCode.command(t, s, dir, c.prompt)
			_ = first.Run() // it fails where the local model is needed
			next := func(prompt string) *exec.Cmd {
				cmd := claudeCode.command(t, s, dir, prompt)
				cmd.Env, cmd.Args = first.Env, append(cmd.Args, "--continue")
				return cmd
			}
			holds(t, "the answer", string(output(t, next("What is 2+2?"))), "Done.")
			lacks(t, "what /compact said", string(output(t, next("/compact"))), "Error")
			holds(t, "the answer after /compact", string(output(t, next("What is 3+3?"))), "Done.")
			holds(t, "the recording", s.Recording(), "What is 2+2?", "being continued from a previous conversation")
			lacks(t, "the recording", s.Recording(), "5200.00", "Whitfield", password)
		})
	}
}

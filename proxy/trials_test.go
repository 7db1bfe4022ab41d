package proxy_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/eval"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/proxy"
)

const cheapAndStrong = `
routing: {tiers: {SIMPLE: openai/cheap, COMPLEX: openai/strong}}
prices:
  openai/cheap: {input: 1, output: 1}
  openai/strong: {input: 10, output: 10}
  anthropic/claude-judge: {input: 1, output: 1}
`

// A trialRig's models sign their answers. Its judge prefers the strong one while cheapIsWorse is set, and else whichever comes first.
type trialRig struct {
	*running
	cheapIsWorse atomic.Bool
}

func isJudges(r fakecloud.Request) bool { return strings.Contains(string(r.Body), "[[TIE]]") }

func newTrialRig(t *testing.T, trials, more string) *trialRig {
	t.Helper()
	r := &trialRig{running: runWith(t, cheapAndStrong+"trials: {sample_rate: 1, "+trials+"}\n"+more)}
	script := func(req fakecloud.Request) fakecloud.Reply {
		said := fakecloud.Echo(req).Text
		switch {
		case !isJudges(req):
			reply := fakecloud.Reply{Text: "by-" + req.Get("model").Str + ": " + said}
			if len(req.Tools()) > 0 {
				reply.Calls = []fakecloud.Call{{Name: "run", Arguments: `{"plan":"of-` + req.Get("model").Str + `"}`}}
			}
			return reply
		case r.cheapIsWorse.Load() && strings.Index(said, "by-cheap") < strings.Index(said, "by-strong"):
			return fakecloud.Reply{Text: "Not [[A]] but [[B]]"}
		}
		return fakecloud.Reply{Text: "[[A]]"}
	}
	r.openai.Script, r.anthropic.Script, r.home.Script = script, script, script
	t.Cleanup(func() {
		equal(t, "refusals", strings.Join(slices.Concat(r.openai.Rejections(), r.anthropic.Rejections()), "\n"), "")
	})
	return r
}

func (r *trialRig) logged(message string) int {
	return strings.Count(r.log.String(), `"msg":"`+message)
}

// tried sends a SIMPLE request, waits for its trial, and returns the model that answered.
func (r *trialRig) tried(model string) string {
	r.t.Helper()
	before := r.logged(`trial"`)
	resp := r.chat(model, "Hello", "X-Sluice-Tier", "SIMPLE")
	r.await("a trial", func() bool { return r.logged(`trial"`) > before })
	return resp.Header.Get("X-Sluice-Model")
}

func TestATrialSeesOnlyWhatTheCloudMay(t *testing.T) {
	const text = "Say hello to ana.ruiz@ruiz.example"
	tool := obj{"type": "object", "properties": obj{}}
	for name, c := range map[string]struct {
		path string
		body obj
	}{
		"chat":      {chatPath, obj{"messages": list{user(text)}, "store": true, "metadata": obj{"a": "b"}, "tools": list{obj{"type": "function", "function": obj{"name": "run", "parameters": tool}}}}},
		"responses": {"/v1/responses", obj{"input": text, "tools": list{obj{"type": "function", "name": "run", "parameters": tool}}}},
		"messages":  {"/v1/messages", obj{"messages": list{user(text)}, "max_tokens": 100, "tools": list{obj{"name": "run", "input_schema": tool}}}},
	} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprint(name, stream), func(t *testing.T) {
				r := newTrialRig(t, "daily_budget: 5, judge: anthropic/claude-judge, path: trials.jsonl", fmt.Sprintf(
					"default_provider: openai\nproviders: {anthropic: {api_key: k}}\nredact: {style: %s}", map[bool]string{false: "marker", true: "natural"}[stream]))
				c.body["model"], c.body["stream"] = "strong", stream
				resp := r.post(c.path, c.body, "X-Sluice-Tier", "SIMPLE", "Idempotency-Key", "once")
				r.awaitLog(`"verdict":"as_good"`) // a judge that always says A has said nothing
				equal(t, "the model", resp.Header.Get("X-Sluice-Model"), "openai/cheap")
				equal(t, "the other answer reached the client", strings.Contains(resp.body, "strong"), false)

				other, judged := last(t, r.openai), r.anthropic.Requests()
				equal(t, "the other model", other.Get("model").Str+other.Header.Get("Idempotency-Key"), "strong")
				equal(t, "stored", other.Get("store").Bool() || other.Path == "/v1/responses" && !other.Get("store").Exists(), false)
				equal(t, "questions to the judge", len(judged), 2)
				for i, question := range judged {
					said := fakecloud.Echo(question).Text
					equal(t, "both calls", strings.Contains(said, "of-cheap") && strings.Contains(said, "of-strong"), true)
					equal(t, "the cheap answer is first", strings.Index(said, "by-cheap") < strings.Index(said, "by-strong"), i == 0)
				}
				kept, err := os.ReadFile(filepath.Join(filepath.Dir(r.file), "trials.jsonl"))
				equal(t, "reading the trials", err, nil)
				equal(t, "a value left", strings.Contains(r.openai.Recording()+r.anthropic.Recording(), "ana.ruiz"), false)
				equal(t, "text was kept", strings.Contains(string(kept)+r.log.String(), "hello"), false)
			})
		}
	}
}

func TestWhatIsNeverSampled(t *testing.T) {
	hello := list{user("Hello")}
	for name, c := range map[string]struct {
		yaml, path string
		body       obj
	}{
		"S3":                   {"", chatPath, obj{"model": "strong", "messages": list{user(password)}}},
		"a pinned model":       {"", chatPath, obj{"model": "openai/strong", "messages": hello}},
		"a provider's tool":    {"", "/v1/responses", obj{"model": "strong", "input": "Hello", "tools": list{obj{"type": "web_search"}}}},
		"state there":          {"", "/v1/responses", obj{"model": "strong", "input": "Hello", "previous_response_id": "resp_1"}},
		"observe mode":         {"privacy: {mode: observe}", chatPath, obj{"model": "strong", "messages": hello}},
		"a team's models":      {"auth: {keys: [{key: client-key, team: a}]}\nteams: {a: {models: [openai/*]}}", chatPath, obj{"model": "strong", "messages": hello}},
		"a team's budget":      {"auth: {keys: [{key: client-key, team: a}]}\nteams: {a: {daily_budget: 0.1}}", chatPath, obj{"model": "strong", "messages": hello}},
		"a local model's text": {"auth: {keys: [{key: client-key, team: a}]}\nteams: {a: {routing: {tiers: {SIMPLE: home/small}}}}", chatPath, obj{"model": "strong", "messages": list{user("Say hello to ana@ruiz.example")}}},
		"memory":               {"store: {url: 'sqlite:m.db'}\nmemory: {enabled: true}", chatPath, obj{"model": "strong", "messages": hello}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrialRig(t, "daily_budget: 5, judge: anthropic/claude-judge", "providers: {anthropic: {api_key: k}, openai: {api_key: k}}\n"+c.yaml)
			header := []string{"X-Sluice-Tier", "SIMPLE"}
			if name == "memory" {
				header = append(header, "X-Sluice-Memory", "notes")
			}
			equal(t, "status", r.post(c.path, c.body, header...).StatusCode, http.StatusOK)
			r.stop() // a trial that had begun would be in the log by now
			equal(t, "trials", r.logged(`trial"`), 0)
			equal(t, "calls", len(r.openai.Requests())+len(r.anthropic.Requests())+len(r.home.Requests()), 1)
		})
	}
}

func TestAPrivateAnswerIsKeptFromTheJudge(t *testing.T) {
	r := newTrialRig(t, "daily_budget: 5", "")
	r.openai.Script = func(fakecloud.Request) fakecloud.Reply { return fakecloud.Reply{Text: password} }
	r.tried("strong")
	equal(t, "the reason", strings.Contains(r.log.String(), "kept_from_judge"), true)
	equal(t, "calls", len(r.openai.Requests()), 2)
}

func TestTheCapHoldsWhileTrialsHang(t *testing.T) {
	// A trial may cost about $0.42, so two fit.
	r := newTrialRig(t, "daily_budget: 1", "")
	release := make(chan struct{})
	r.openai.Override = func(w http.ResponseWriter, _ *http.Request, req fakecloud.Request) bool {
		if req.Get("model").Str != "strong" {
			return false
		}
		<-release
		w.WriteHeader(http.StatusInternalServerError)
		return true
	}
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() { equal(t, "status", r.chat("strong", "Hello").StatusCode, http.StatusOK) })
	}
	clients.Wait()
	r.await("six to be left out", func() bool { return r.logged("no trial") == 6 })
	close(release)
	r.await("two to fail", func() bool { return strings.Count(r.log.String(), "other_model_failed") == 2 })
}

func TestATierBelowTheFloorStopsAndRecovers(t *testing.T) {
	dir := t.TempDir()
	settings, shared := "daily_budget: 5, quality_floor: 0.5, path: "+dir+"/trials.jsonl", "store: {url: 'sqlite:"+dir+"/s.db'}\n"
	r := newTrialRig(t, settings, shared+"audit: {path: "+dir+"/audit.jsonl}")
	r.cheapIsWorse.Store(true)
	for range 20 {
		equal(t, "before the verdict", r.tried("strong"), "openai/cheap")
	}
	equal(t, "below the floor", r.tried("strong"), "openai/strong")
	replica := newTrialRig(t, settings, shared)
	equal(t, "at another replica", replica.tried("auto"), "openai/strong")
	replica.stop()

	state := r.admin.do(http.MethodGet, "/api/state", "")
	equal(t, "the dashboard", state.get("[sums.requests,sums.trials.tiers.0.judged,sums.trials.tiers.0.as_good,below_floor.0.Model]").Raw, `[21,21,0,"openai/cheap"]`)
	t.Run("in a browser", func(t *testing.T) {
		b := newBrowser(t).visit(t, r.admin.url)
		b.shows("#trials", "0% to 15%")
		b.shows("#trials", "openai/cheap is below the quality floor")
	})

	r.cheapIsWorse.Store(false)
	r.await("the tier to recover", func() bool { return r.tried("strong") == "openai/cheap" })
	r.stop()
	log, err := os.ReadFile(dir + "/audit.jsonl")
	report := telemetry.NewReport()
	equal(t, "reading the audit log", fmt.Sprint(err, report.Read(strings.NewReader(string(log)))), "<nil> <nil>")
	if text := report.String(); !strings.Contains(text, "CHEAP AS GOOD") || !strings.Contains(text, "net of that: -$") {
		t.Error(text)
	}
	t.Log(report)
}

// Here the cheap model fails at greetings and does well at proofs, which is the opposite of what the classifier expects.
func TestTrialsTuneTheRouting(t *testing.T) {
	r := newTrialRig(t, "daily_budget: 5, path: trials.jsonl", "")
	greeting, proof := "Say hello to my %s", "Prove by induction that the %s theorem holds for every prime"
	for i := range 40 {
		r.cheapIsWorse.Store(i%2 == 0)
		r.chat("strong", fmt.Sprintf([]string{greeting, proof}[i%2], strings.Repeat("x", i+1)))
		r.await("a trial", func() bool { return r.logged(`trial"`) > i })
	}
	rows, err := os.Open(filepath.Join(filepath.Dir(r.file), "trials.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	model, report, err := eval.Tune(rows, 1)
	if err != nil || strings.Contains(report, "learned nothing") {
		t.Fatal(report, err)
	}
	file := filepath.Join(t.TempDir(), "tuned.json")
	equal(t, "saving", model.Save(file), nil)

	tuned := runWith(t, strings.Replace(cheapAndStrong, "routing: {", "routing: {tuned: "+file+", ", 1))
	modelFor := func(named, text string) string {
		return tuned.chat(named, fmt.Sprintf(text, "dear")).Header.Get("X-Sluice-Model")
	}
	for _, named := range []string{"strong", "auto"} {
		equal(t, "a greeting", modelFor(named, greeting), "openai/strong")
		equal(t, "a proof", modelFor(named, proof), "openai/cheap")
	}
	followUp := obj{"model": "strong", "messages": list{user(fmt.Sprintf(proof, "dear")), assistant("Done."), user("yes, go on")}}
	equal(t, "a follow-up", tuned.post(chatPath, followUp).Header.Get("X-Sluice-Model"), "openai/cheap")
	model.Cut = 0
	equal(t, "saving again", model.Save(file), nil)
	tuned.await("the new model", func() bool { return modelFor("strong", proof) == "openai/strong" })
}

func TestReplicasShareTheCap(t *testing.T) {
	shared := "store: {url: 'sqlite:" + t.TempDir() + "/s.db'}"
	replicas := []*trialRig{newTrialRig(t, "daily_budget: 1", shared), newTrialRig(t, "daily_budget: 1", shared)}
	var begun atomic.Int64
	for _, r := range replicas {
		r.openai.Override = func(_ http.ResponseWriter, call *http.Request, req fakecloud.Request) bool {
			if req.Get("model").Str != "strong" {
				return false
			}
			begun.Add(1)
			<-call.Context().Done() // until the replica stops
			return true
		}
		for range 4 {
			r.chat("strong", "Hello")
		}
	}
	replicas[0].await("every trial to begin or be left out", func() bool {
		return int(begun.Load())+replicas[0].logged("no trial")+replicas[1].logged("no trial") == 8
	})
	equal(t, "one or two fit", begun.Load() == 1 || begun.Load() == 2, true)
}

// The presets' real models have quirks, which the fake enforces. In shadow mode the strong one answers the client.
func TestTrialsFitEachPresetsModels(t *testing.T) {
	for _, preset := range []string{"openai", "anthropic"} {
		for _, shadow := range []bool{false, true} {
			t.Run(fmt.Sprint(preset, shadow), func(t *testing.T) {
				r := prepare(t, proxy.Options{Presets: []string{preset}, Config: fmt.Appendf(nil, "routing: {shadow: %t}\ntrials: {sample_rate: 1, daily_budget: 100}", shadow)}).run()
				for _, cloud := range []*fakecloud.Cloud{r.openai, r.anthropic} {
					cloud.Thinks, cloud.Script = true, func(fakecloud.Request) fakecloud.Reply { return fakecloud.Reply{Text: "[[TIE]]"} }
				}
				_, strong, _ := strings.Cut(config.PresetTiers(preset)["COMPLEX"][0], "/")
				sent := 0
				for path, body := range map[string]obj{
					chatPath: {"messages": list{user("Hello")}}, "/v1/responses": {"input": "Hello"}, "/v1/messages": {"messages": list{user("Hello")}, "max_tokens": 8000},
				} {
					for _, stream := range []bool{false, true} {
						body["model"], body["stream"] = strong, stream
						equal(t, path, r.post(path, body).StatusCode, http.StatusOK)
						sent++
						r.await("a verdict at "+path, func() bool { return strings.Count(r.log.String(), `"verdict":"as_good"`) == sent })
					}
				}
				equal(t, "refusals", strings.Join(slices.Concat(r.openai.Rejections(), r.anthropic.Rejections()), "\n"), "")
			})
		}
	}
}

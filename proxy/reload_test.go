package proxy_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/proxy"
)

func keywordRule(word string) string { return "privacy: {rules: {keywords: {S3: [" + word + "]}}}\n" }

func (r *running) levelOf(text string) string {
	return r.chat("gpt-4o", text).Header.Get("X-Sluice-Level")
}

func (r *running) awaitLevel(text, level string) {
	r.t.Helper()
	r.await(text+" to be "+level, func() bool { return r.levelOf(text) == level })
}

func TestReloadFollowsWritesAndRenames(t *testing.T) {
	r := runWith(t, keywordRule("alpha"))
	// The same size and the same time: only the content differs.
	info, err := os.Stat(r.file)
	succeed(t, err)
	succeed(t, os.Chtimes(putFile(t, r.file, keywordRule("bravo")), info.ModTime(), info.ModTime()))
	r.awaitLevel("bravo", "S3")
	succeed(t, os.Rename(putFile(t, r.file+".swp", keywordRule("delta")), r.file))
	r.awaitLevel("delta", "S3")
	equal(t, "the old keyword", r.levelOf("bravo"), "S1")
}

func TestReloadFollowsAConfigMapSwap(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	putFile(t, in("..1/sluice.yaml"), keywordRule("alpha"))
	putFile(t, in("..2/sluice.yaml"), keywordRule("bravo"))
	if err := os.Symlink("..1", in("..data")); err != nil {
		t.Skip("symbolic links are not allowed here")
	}
	succeed(t, os.Symlink("..data/sluice.yaml", in("sluice.yaml")))
	r := prepare(t, proxy.Options{ConfigFile: in("sluice.yaml")}).run()
	succeed(t, os.Symlink("..2", in("..data_tmp")))
	succeed(t, os.Rename(in("..data_tmp"), in("..data")))
	succeed(t, os.RemoveAll(in("..1")))
	r.awaitLevel("bravo", "S3")
}

func TestReloadSeesAChangeMadeBeforeRun(t *testing.T) {
	r := prepare(t, proxy.Options{ConfigFile: putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), "")})
	putFile(t, r.file, keywordRule("alpha"))
	r.run().awaitLevel("alpha", "S3")
}

func (r *running) awaitGuard(prompt string) {
	r.t.Helper()
	r.await(prompt, func() bool {
		r.chat("gpt-4o", password)
		return strings.Contains(string(last(r.t, r.home).Body), prompt)
	})
}

func TestReloadFollowsAPromptFileThatComesLate(t *testing.T) {
	r := runWith(t, "")
	putFile(t, r.file, "prompts: {guard: guard.md}")
	r.awaitLog("prompts.guard")
	for _, prompt := range []string{"First prompt.", "Second prompt."} {
		putFile(t, filepath.Join(filepath.Dir(r.file), "guard.md"), prompt)
		r.awaitGuard(prompt)
	}
	equal(t, "complaints", strings.Count(r.log.String(), "was not reloaded"), 1)
}

func TestBadFileKeepsTheOldConfigAndSaysWhy(t *testing.T) {
	r := runWith(t, keywordRule("alpha"))
	for content, why := range map[string]string{
		"privacy: [":  "not valid YAML",
		"privacey: 1": "did you mean",
		"privacy: {rules: {patterns: {S2: ['(']}}}": "missing closing )",
		"": "is empty",
	} {
		putFile(t, r.file, content)
		r.awaitLog(why)
		equal(t, "the old rule", r.levelOf("alpha"), "S3")
		holds(t, r.admin.do(http.MethodGet, "/api/state", "").get("reload_error").Str, why)
	}
	succeed(t, os.Remove(r.file))
	r.awaitLog("reading the config file")
	equal(t, "the old rule", r.levelOf("alpha"), "S3")

	putFile(t, r.file, keywordRule("bravo"))
	r.awaitLog("configuration reloaded")
	equal(t, "the new rule", r.levelOf("bravo"), "S3")
	lacks(t, r.admin.do(http.MethodGet, "/api/state", "").body, "reload_error")
	holds(t, r.admin.do(http.MethodGet, "/metrics", "").body, `sluice_config_reloads_total{result="failed"} 5`)
}

func TestStreamInFlightFinishesOnTheOldConfig(t *testing.T) {
	r := runWith(t, "")
	said, err := r.streamAround("write to "+email, func() {
		putFile(t, r.file, "routers: [{when: 'chars > 0', block: true}]\nprivacy: {kinds: {EMAIL: S1}}")
		succeed(t, r.server.Reload())
		equal(t, "a new request", r.chat("gpt-4o", "hello").StatusCode, http.StatusForbidden)
	})
	succeed(t, err)
	equal(t, "answer", said, "write to "+email)
}

func TestCachedFindingsDoNotOutliveTheirRules(t *testing.T) {
	r := runWith(t, "")
	text := strings.Repeat("A long text is worth caching. ", 200) + "The badge is EMP-123456."
	level := func() string {
		return r.post(chatPath, obj{"model": "gpt-4o", "messages": list{user(text), assistant("Noted."), user("Go on.")}}).Header.Get("X-Sluice-Level")
	}
	hits := func() string {
		_, rest, _ := strings.Cut(r.admin.do(http.MethodGet, "/metrics", "").body, `{result="hit"} `)
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	for _, step := range [][2]string{{"{}", "S1"}, {`privacy: {rules: {patterns: {S2: ['EMP-\d+']}}}`, "S2"}, {"{}", "S1"}} {
		putFile(t, r.file, step[0])
		succeed(t, r.server.Reload())
		before := hits()
		r.await("a cache hit", func() bool {
			equal(t, "level", level(), step[1])
			return hits() != before
		})
	}
}

func TestAFileWrittenInTwoPartsNeverLetsAWrongKeyIn(t *testing.T) {
	const first, second = "routing: {bias: 0.1}\n", "auth: {keys: [right]}\n"
	r := prepare(t, proxy.Options{ConfigFile: putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), second)})
	r.server.SetSettleTime(time.Hour)
	r.run()
	status := func() int {
		return r.post(chatPath, obj{"model": "gpt-4o", "messages": list{user("hello")}}, "Authorization", "Bearer wrong").StatusCode
	}
	putFile(t, r.file, first)
	r.awaitLog("waiting for the file to settle")
	holds(t, r.log.String(), `"settings":["auth.keys"]`)
	equal(t, "after the first part", status(), http.StatusUnauthorized)
	putFile(t, r.file, first+second)
	r.awaitLog("configuration reloaded")
	equal(t, "after the second part", status(), http.StatusUnauthorized)
}

func TestProtectionIsRemovedOnceTheFileHasSettled(t *testing.T) {
	r := runWith(t, keywordRule("alpha"))
	putFile(t, r.file, "{}")
	r.awaitLevel("alpha", "S1")
	r.awaitLog("applying a configuration that removes protection")
}

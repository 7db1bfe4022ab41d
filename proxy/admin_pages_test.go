package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sluice-proxy/sluice/proxy"
)

// An outage stands between the browser and the dashboard.
type outage struct {
	url string
	// suspended, while locked, holds every request, as a stopped process does. down breaks every connection.
	suspended sync.RWMutex
	down      atomic.Bool
	saves     atomic.Int32
}

func newOutage(r *running) *outage {
	o, admin := new(outage), r.server.Admin()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		o.suspended.RLock()
		defer o.suspended.RUnlock()
		if o.down.Load() {
			panic(http.ErrAbortHandler)
		}
		if req.Method == http.MethodPut {
			o.saves.Add(1)
		}
		admin.ServeHTTP(w, req)
	}))
	r.t.Cleanup(server.Close)
	o.url = server.URL
	return o
}

// visit opens a page in the same browser, for a subtest.
func (b browser) visit(t *testing.T, url string) browser {
	b.t = t
	b.run("onbeforeunload = null")
	b.do(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	b.shows("#live", "Live")
	return b
}

func (b browser) run(script string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void]("{" + script + "}"))
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.shows(selector, "")
	b.run("document.querySelector(" + encode(selector) + ").click()")
}

func (b browser) enter(selector, value string) {
	b.t.Helper()
	b.shows(selector, "")
	b.run(fmt.Sprintf(`const e = document.querySelector(%s); e.value = %s; for (const kind of ["input", "change"]) e.dispatchEvent(new Event(kind))`, encode(selector), encode(value)))
}

func (b browser) editorHolds(text string) {
	b.t.Helper()
	b.await(`document.querySelector("#source").value === ` + encode(text))
}

func (b browser) onScreen(selector string) {
	b.t.Helper()
	b.await(`(r => r.width > 0 && r.top >= 0 && r.left >= 0 && r.bottom <= innerHeight && r.right <= innerWidth)(document.querySelector(` + encode(selector) + `).getBoundingClientRect())`)
}

const (
	savedPrivacy = "privacy:\n  allow: [help@acme.example]  # public\n"
	teamsConfig  = `auth:
  keys: [{key: client-key, name: shop, team: sales}, {key: hr-key, name: payroll, team: hr}]
providers: {openai: {api_key: sk-test}}
privacy:
  allow: [help@acme.example] # public
teams:
  sales:
    privacy: {mode: observe}
  hr:
    models: ["openai/gpt-4o*"]
`
)

func TestDashboardPagesInChromium(t *testing.T) {
	chromium := newBrowser(t)
	for name, test := range map[string]func(*testing.T, browser){
		"before any traffic": testFirstVisit, "suspended": testSuspendedProxy, "outage": testPagesRecover,
		"editing": testEditing, "examples": testExamples, "decisions": testDecisions, "playground": testPlayground, "observing": testObserving,
		"withheld": testWithheldReasons,
		"routers":  testRoutersNames,
	} {
		t.Run(name, func(t *testing.T) { test(t, chromium) })
	}
}

func testFirstVisit(t *testing.T, b browser) {
	r := runWith(t, "")
	b = b.visit(t, r.admin.url)
	b.shows("#base-url", r.url+"/v1")
	b.onScreen("#first-request")
	request, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector("#first-request").textContent`))
	succeed(t, err)
	path, body := strings.TrimPrefix(strings.Fields(request)[1], r.url), strings.Split(request, "'")[1]
	equal(t, "the request's level", r.post(path, body).Header.Get("X-Sluice-Level"), "S2")
	b.await(`!document.querySelector("#start-more").open`)
	holds(t, r.admin.post(chatPath, body).get("error.message").Str, r.url+"/v1")
}

func testSuspendedProxy(t *testing.T, b browser) {
	o := newOutage(runWith(t, ""))
	b = b.visit(t, o.url+"/#playground")
	b.do(chromedp.EmulateViewport(360, 500))
	b.enter("#text", "What is the capital of Australia?")
	b.shows("#verdict .badge", "S1")

	o.suspended.Lock()
	resume := sync.OnceFunc(o.suspended.Unlock)
	defer resume()
	b.enter("#text", password)
	verdict, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector("#verdict").textContent`))
	succeed(t, err)
	lacks(t, verdict, "S1")
	b.shows("#live", "Offline")
	b.shows("#verdict", "No verdict")
	b.run("scrollTo(0, 1e4)")
	b.await("scrollY > 100")
	b.onScreen("#live")

	resume()
	b.shows("#verdict .badge", "S3")
}

func testPagesRecover(t *testing.T, b browser) {
	r := runWith(t, commentedConfig)
	o := newOutage(r)
	b = b.visit(t, o.url)
	o.down.Store(true)
	b.click(`nav [href="#config"]`)
	b.shows("#live", "Offline")
	o.down.Store(false)
	b.shows("#yaml", "help@acme.example")

	const typed = "privacy:\n  history: placeholder\n"
	o.down.Store(true)
	b.click(`nav [href="#edit"]`)
	b.enter("#source", typed)
	b.click("#save")
	b.shows("#outcome", "Your text is kept")
	o.down.Store(false)
	b.shows("#unseen", "help@acme.example")
	b.editorHolds(typed)
	b.click("#save")
	b.shows("#outcome", "Saved.")
	holds(t, fileText(t, r.file), typed)
}

func testEditing(t *testing.T, b browser) {
	file := putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), commentedConfig)
	o := newOutage(prepare(t, proxy.Options{ConfigFile: file, Env: []string{"SLUICE_PRIVACY__HISTORY=local"}}).run())
	b = b.visit(t, o.url+"/#edit")
	b.editorHolds(savedPrivacy)

	b.enter("#source", savedPrivacy+"  history: placeholder\n")
	b.click("#save")
	b.shows("#outcome.warn", "privacy.history has no effect, because SLUICE_PRIVACY__HISTORY overrides it")

	const commentedOut = savedPrivacy + "#  history: placeholder\n"
	b.enter("#source", commentedOut)
	b.run(`for (const _ of [1, 2]) document.querySelector("#save").click()`)
	b.shows("#outcome.good", "Saved. New requests use it.")
	equal(t, "saves", o.saves.Load(), 2)
	b = b.visit(t, o.url+"/#edit")
	b.editorHolds(commentedOut)

	b.enter("#source", "privacy: {}")
	b.run(`window.asked = 0; confirm = () => ++asked > 1`) // no, and then yes
	b.click("#revert")
	b.await(`asked === 1 && !document.querySelector("#outcome").textContent`)
	b.editorHolds("privacy: {}")
	b.click("#revert")
	b.editorHolds(commentedOut)
}

func testExamples(t *testing.T, b browser) {
	r := prepare(t, proxy.Options{Presets: []string{"coding"}, ConfigFile: putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), "# empty\n")}).run()
	b = b.visit(t, r.admin.url+"/#edit")
	for _, name := range []string{"privacy", "routers", "routing"} {
		b.click(`#sections [value="` + name + `"]`)
		b.click("#example")
		b.click("#save")
		b.shows("#outcome", "Saved.")
		b.shows("#example-text", name+":")
	}
	lacks(t, r.log.String(), "removes protection")
	equal(t, "keyword", r.levelOf("Project Falcon"), "S3")
	equal(t, "pattern", r.levelOf("EMP-123456"), "S2")
}

func testDecisions(t *testing.T, b browser) {
	r := prepare(t, proxy.Options{
		ConfigFile: putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), `
providers: {anthropic: {api_key: sk-expired}}
routing: {tiers: {SIMPLE: [anthropic/claude-haiku-4-5, openai/gpt-6-luna]}}
routers: [{name: no-essays, when: chars > 200, block: true, weight: 50}]`),
		Set: map[string]string{"providers.home.kind": "ollama", "providers.home.base_url": closedURL(t) + "/v1?key=hush"},
	})
	r.anthropic.Override = raw(http.StatusUnauthorized, "application/json", fixed(`{"type":"error","error":{"type":"authentication_error","message":"no"}}`))
	b = b.visit(t, r.run().admin.url)
	b.shows("#providers", "ollama serve")
	lacks(t, r.admin.do(http.MethodGet, "/api/state", "").body+r.chat("auto", password).body, "hush")
	b.shows("#recent tr:first-child", "the local model is not ready")

	id := r.chat("auto", "Write to "+email, "X-Sluice-Tier", "SIMPLE").Header.Get("X-Sluice-Request-Id")
	b.shows("#recent tr:first-child", "found EMAIL in the 1st message. An X-Sluice header from the app set the tier to SIMPLE. "+
		"It went on to openai/gpt-6-luna, because anthropic refused its key. Request "+id)
	b.shows("#providers li:first-child", "Key refused")

	for _, text := range []string{"", password} {
		id := r.chat("auto", strings.Repeat("word ", 50)+text).Header.Get("X-Sluice-Request-Id")
		b.shows("#recent tr:first-child", "The router “no-essays” blocked it. It was not sent. Request "+id)
	}
	for _, width := range []int64{320, 700, 1000, 1280} {
		b.do(chromedp.EmulateViewport(width, 700))
		b.run(`scrollBy(0, document.querySelector("#recent").getBoundingClientRect().top - 200)`)
		b.onScreen("#recent tr:first-child .result.bad")
		b.await(`(e => e.scrollWidth <= e.clientWidth)(document.querySelector(".scroll")) && document.documentElement.scrollWidth <= innerWidth`)
	}
}

func testRoutersNames(t *testing.T, b browser) {
	r := runWith(t, `
routers:
  - {name: "legal: contracts; NDAs", when: 'text contains "contract"', level: S2}
  - {name: "long; hard: best", when: 'text contains "contract"', model: openai/gpt-4o}
  - {name: "privacy: no gossip", when: 'text contains "gossip"', block: true}`)
	b = b.visit(t, r.admin.url)
	r.chat("m", "Read this contract")
	b.shows("#recent tr:first-child", "The router “legal: contracts; NDAs” set the level to S2. The router “long; hard: best” chose its tier or model.")
	r.chat("m", "Any gossip?")
	b.shows("#recent tr:first-child", "The router “privacy: no gossip” blocked it.")
}

func testWithheldReasons(t *testing.T, b browser) {
	r := runWith(t, "privacy: {history: placeholder}")
	b = b.visit(t, r.admin.url)
	for said, want := range map[string]string{
		"Tell a joke":       "It goes without 1 earlier private turn. The classifier",
		"Write to " + email: "found EMAIL in the 3rd message. It goes without 1 earlier private turn.",
	} {
		r.post(chatPath, obj{"model": "m", "messages": list{user(password), assistant("Noted."), user(said)}})
		b.shows("#recent tr:first-child", want)
	}
	r = runWith(t, "privacy: {private: withhold}")
	r.chat("m", password)
	b.visit(t, r.admin.url).shows("#recent", "found PASSWORD in the 1st message, so that passage is withheld.")
}

// closedURL is the address of a server that has stopped.
func closedURL(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	return server.URL
}

func testPlayground(t *testing.T, b browser) {
	r := runWith(t, teamsConfig)
	b = b.visit(t, r.admin.url+"/#playground")
	b.enter("#text", "Write to "+email)
	b.enter("#team", "hr")
	b.enter("#model", "gpt-4.1")
	b.shows("#verdict", "No model would take it")
	b.enter("#model", "gpt-4o-mini")
	b.shows("#verdict", "To the cloud: openai/gpt-4o-mini")

	b.click("#allow button")
	b.shows("#allowed", "teams.hr.privacy.allow")
	b.shows("#marked", "No value to hide")
	holds(t, fileText(t, r.file), `allow: ["`+email+`", "help@acme.example"]`)

	b.enter("#team", "")
	b.shows("#marked mark", email)
	b.click("#allow button")
	b.shows("#marked", "No value to hide")
	holds(t, fileText(t, r.file), `allow: ["`+email+`", help@acme.example] # public`)
}

func testObserving(t *testing.T, b browser) {
	r := runWith(t, teamsConfig)
	r.chat("gpt-4o", "Write to "+email)
	r.chat("gpt-4o", password)
	r.chat("gpt-4o", "Write to "+email, "Authorization", "Bearer hr-key")
	b = b.visit(t, r.admin.url)
	b.shows("#observed", "Values that would be hidden1in 1 requestWould be kept local1")
	b.shows("#figures", "Values hidden1in 1 request at S2Kept off the cloud0")
	b.shows("#recent", "It was sent as it came; it would have stayed local.")
	b.shows("#teams tbody tr:first-child", "hr 101")
	b.enter("#shown-team", "hr")
	b.await(`document.querySelectorAll("#recent tr").length === 1 && document.querySelector("#observed").hidden`)
	for _, page := range []string{"edit", "config", "playground"} {
		b.click(`nav [href="#` + page + `"]`)
		b.shows("#page-"+page, "")
		b.shows("#observing", "nothing is protected for team sales.")
	}
	b.enter("#team", "sales")
	b.enter("#text", password)
	b.shows("#verdict", "what enforcing would do.Stays local")
}

func TestAllowRefusesWhatWouldNotHold(t *testing.T) {
	file := putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), commentedConfig)
	r := prepare(t, proxy.Options{ConfigFile: file, Env: []string{"SLUICE_PRIVACY__ALLOW=a@acme.example"}}).run()
	for want, body := range map[string]obj{
		"SLUICE_PRIVACY__ALLOW overrides": {"text": email},
		"only an exact value":             {"text": "*"},
		`there is no team "hr"`:           {"text": email, "team": "hr"},
	} {
		holds(t, r.admin.post("/api/allow", body).get("error.message").Str, want)
	}
	equal(t, "file", fileText(t, file), commentedConfig)
}

package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestMemoryPageNeedsTheToken(t *testing.T) {
	r := runWith(t, fmt.Sprintf("store: {url: %q}\nmemory: {enabled: true}\n", newMemoryStore(t)))
	equal(t, "status", r.admin.do(http.MethodGet, "/api/memory/records?name=work", "").StatusCode, http.StatusForbidden)
}

func TestMemoryPageInChromium(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	r := runWith(t, fmt.Sprintf("store: {url: %q}\nmemory: {enabled: true, timeout: 20s}\nadmin: {token: hush-admin}\n", newMemoryStore(t)))
	b := newBrowser(t)
	b.do(chromedp.Navigate(r.admin.url + "/#memory"))
	b.reach("#token", "hush-admin"+kb.Enter)
	b.shows("#page-memory", "Nothing is remembered yet")

	r.tool("work", "add", obj{"text": "The boiler is old, says " + email + " " + markup})
	r.chat("m", "How old is the boiler?", memoryHeader, "work", "X-Sluice-Tier", "SIMPLE")
	r.await("the capture", func() bool { return strings.Contains(r.tool("work", "timeline", obj{}), `"from":"assistant"`) })
	b.reach("#memory-words", kb.Enter)
	b.shows("#memory-records", markup)
	b.await(`!document.querySelector("main img")`)
	b.reach("#memory-words", "img"+kb.Enter)
	b.shows("#memory-records", "it shares “img”")
	b.shows("#memory-recalls", "“boiler”")
	b.run(`const send = fetch; window.deletions = 0;
		fetch = (url, options) => { deletions += options.method === "DELETE"; return send(url, options) };
		for (const detail of [1, 2]) document.querySelector("#memory-records button").dispatchEvent(new MouseEvent("click", {detail}))`)
	b.shows("#memory-records button", "Forget it for good?")
	b.await("deletions === 0") // a double click is no answer
	b.reach("#memory-records button", kb.Enter)
	b.shows("#memory-outcome", "Records forgotten")
	b.shows("#page-memory", "No record matches")

	b.click(`nav [href="#overview"]`)
	b.shows("#recent", "It is S2 because a note from memory holds a value. An X-Sluice header from the app set the tier to SIMPLE.")
}

package proxy_test

import (
	"fmt"
	"net/http"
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
	r.tool("work", "add", obj{"text": "The boiler is old " + markup})
	r.chat("m", "How old is the boiler?", memoryHeader, "work")
	b := newBrowser(t)
	b.do(chromedp.Navigate(r.admin.url + "/#memory"))
	b.reach("#token", "hush-admin"+kb.Enter)
	b.shows("#memory-records", markup)
	b.await(`!document.querySelector("main img")`)
	b.reach("#memory-words", "img"+kb.Enter)
	b.shows("#memory-records", "it shares “img”")
	b.shows("#memory-recalls", "“boiler”")
	b.reach("#memory-records button", kb.Enter+kb.Enter)
	b.shows("#memory-outcome", "Records forgotten")
	b.shows("#memory-records", "No record matches")
}

package proxy_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal("install chromium")
	} else if err != nil {
		t.Skip("chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	succeed(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if ok, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); ok {
			return
		} else if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.t.Fatalf("never true: %s (%v); the page reads:\n%s", condition, err, text)
		}
	}
}

func (b browser) shows(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.textContent.includes(%s))", encode(selector), encode(text)))
}

// reach presses Tab until an element has the focus, and then types.
func (b browser) reach(selector, keys string) {
	b.t.Helper()
	b.shows(selector, "")
	for range 40 {
		if there, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.activeElement.matches("+encode(selector)+")")); there {
			b.do(chromedp.KeyEvent(keys))
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}

func TestDashboardInChromiumByKeyboard(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	r := runWith(t, commentedConfig+"admin: {token: hush-admin}\nauth: {keys: [{key: client-key, name: '"+markup+"'}]}\n")
	b := newBrowser(t)
	console := chromedp.Console(b.ctx)
	b.do(chromedp.Navigate(r.admin.url))

	b.reach("#token", "wrong"+kb.Enter)
	b.shows("#login-error", "not the token")
	b.reach("#token", "hush-admin"+kb.Enter)
	b.shows("#no-traffic", "No requests yet")

	r.chat("gpt-4o", "What is the domain of "+email+"?", "X-Sluice-Tier", "SIMPLE")
	r.chat("gpt-4o", password)
	b.shows("#recent tr:first-child", "home/small")
	b.shows("#recent tr:last-child", "openai/gpt-6-luna")
	b.shows("#recent", markup)
	b.shows("#figures .good", "$0.000")
	b.shows("#providers", "Answering")
	b.reach(`#spans [value="24h"]`, " ")
	b.await(`document.querySelector("#levels .chart").ariaLabel.endsWith("S2 markers: 1, S3 local: 1") && document.querySelector("#tiers i.SIMPLE").offsetHeight > 0`)

	b.reach(`nav [href="#playground"]`, kb.Enter)
	b.do(chromedp.SetValue("#text", "😀😀 "+markup+" mail "+email)) // an emoji is one code point and two of JavaScript's units
	b.reach("#text", " ")
	b.await(`document.querySelector("#marked mark")?.textContent === ` + encode(email))
	b.shows("#redacted", markup+" mail [REDACTED:EMAIL:")
	b.shows("#verdict", "To the cloud: openai/")
	b.await(`!document.querySelector("main img")`)
	b.reach("#examples button:last-child", kb.Enter)
	b.shows("#verdict", "Stays local: home/small")
	b.shows("#redacted", "Nothing.")
	b.do(chromedp.Evaluate[chromedp.Void](`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([new Uint8Array([0xe9, 32]), ` + encode(markup+" "+email) + `], "a.csv"));
		document.querySelector("#drop").dispatchEvent(new DragEvent("drop", {dataTransfer}));
	}`))
	b.shows("#redacted", "é "+markup+" [REDACTED:EMAIL:")
	b.await(`!document.querySelector("main img")`)

	b.reach(`nav [href="#edit"]`, kb.Enter)
	b.await(`document.querySelector("#source").value.includes("# public")`)
	b.reach("#source", kb.PageDown+"  history: forever")
	b.reach("#validate", kb.Enter)
	b.shows("#outcome", "write one of: local, placeholder")
	b.reach("#source", strings.Repeat(kb.Backspace, len("forever"))+"placeholder")
	b.reach("#save", kb.Enter)
	b.shows("#outcome", "Saved.")
	holds(t, fileText(t, r.file), "# public\n  history: placeholder\n", "hush-provider")
	for _, name := range []string{"routers", "routing"} {
		b.reach(`#sections [value="`+name+`"]`, kb.Enter)
		b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector("#example").click()`))
		b.reach("#validate", kb.Enter)
		b.shows("#outcome", "Valid.")
	}

	b.reach(`nav [href="#config"]`, kb.Enter)
	b.shows("#yaml", "history: placeholder")
	b.await(`!document.body.textContent.includes("hush")`)
	b.reach("#theme", kb.Enter)
	b.await(`getComputedStyle(document.body).backgroundColor === "rgb(12, 17, 23)"`)
	b.do(chromedp.EmulateViewport(360, 700))
	b.reach(`nav [href="#overview"]`, kb.Enter)
	b.shows("#recent", "home/small")
	b.await(`document.documentElement.scrollWidth <= 360 && performance.getEntriesByType("resource").every(e => e.name.startsWith(location.origin))`)

	r.stop()
	b.shows("#live", "Offline")
	b.do(chromedp.Evaluate[chromedp.Void](`console.log("the end")`))
	for message, err := range console {
		if succeed(t, err); message.Text == "the end" {
			break
		}
		if !strings.HasPrefix(message.Text, "Failed to load resource") || strings.Contains(message.Text, "404") {
			t.Errorf("the console says: %s", message.Text)
		}
	}
}

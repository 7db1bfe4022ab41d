package extract

import (
	"archive/zip"
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

// standIn returns a Reader whose Tesseract is a shell script.
func standIn(t *testing.T, script string, timeout time.Duration) *Reader {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	path := filepath.Join(t.TempDir(), "tesseract")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return NewReader(Options{Tesseract: path, Timeout: timeout})
}

func blankImage() []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, 40, 40)))
	return out.Bytes()
}

func read(t *testing.T, r *Reader, data []byte) Document {
	t.Helper()
	d, err := r.Read(t.Context(), data)
	if err != nil {
		t.Error(err)
	}
	return d
}

func pack(names []string, content func(name string) string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range names {
		entry, _ := archive.Create(name)
		_, _ = entry.Write([]byte(content(name)))
	}
	archive.Close()
	return out.Bytes()
}

// The stand-in's parent is the worker that this test started, which it ends or freezes in the middle of a file.
func TestAWorkerThatDiesOrHangsCostsOneFile(t *testing.T) {
	for script, want := range map[string]string{"kill -KILL $PPID": crashed, "kill -STOP $PPID": tooSlow, "exec sleep 600": tooSlow} {
		timeout := map[string]time.Duration{crashed: time.Minute, tooSlow: 300 * time.Millisecond}[want]
		if d := read(t, standIn(t, script, timeout), blankImage()); d.Unread != want {
			t.Errorf("%s: unread because %q", script, d.Unread)
		}
		if d := read(t, NewReader(Options{Timeout: time.Minute}), []byte("caf\xe9")); d.Text != "café" || d.Unread != "" {
			t.Errorf("after %s: %+v", script, d)
		}
	}
}

func TestAWorkerThatDiedIdleCostsNoFile(t *testing.T) {
	r := NewReader(Options{Timeout: time.Minute})
	read(t, r, []byte("caf\xe9"))
	w := workers.take()
	if err := w.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	workers.put(w)
	if d := read(t, r, []byte("th\xe9")); d.Text != "thé" || d.Unread != "" {
		t.Errorf("%+v", d)
	}
}

func TestAFileIsReadOnce(t *testing.T) {
	r := standIn(t, `echo run >>"$0.log"`, time.Minute)
	for range 2 {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { read(t, r, blankImage()) })
		}
		group.Wait()
	}
	if log, err := os.ReadFile(r.options.Tesseract + ".log"); string(log) != "run\n" {
		t.Errorf("Tesseract's runs: %q, %v", log, err)
	}
}

func inProcess(data []byte) Document {
	return (&reading{deadline: time.Now().Add(time.Hour)}).document(data)
}

func TestLimitsKeepWhatCameBefore(t *testing.T) {
	for want, data := range map[string][]byte{
		tooLong:  []byte("first " + strings.Repeat("word ", maxText/5)),
		tooLarge: pack(strings.Fields(strings.Repeat("a ", maxEntries+1)), func(string) string { return "first" }),
	} {
		if d := inProcess(data); d.Unread != want || !strings.Contains(d.Text, "first") || len(d.Text) > maxText {
			t.Errorf("%d bytes, unread because %q, want %q", len(d.Text), d.Unread, want)
		}
	}
}

func TestAWordSurvivesAnySplitIntoRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.StringMatching(`[a-zé@.]{1,4}`), 1, 8).Draw(t, "pieces")
		between := rapid.SampledFrom([]string{"", "<w:proofErr/>", "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>", "\n  "}).Draw(t, "between")
		part := "<w:p><w:r><w:t>" + strings.Join(pieces, "</w:t></w:r>"+between+"<w:r><w:t>") + "</w:t></w:r></w:p>"
		d := inProcess(pack([]string{"[Content_Types].xml", "word/document.xml"}, func(string) string { return part }))
		if !strings.HasPrefix(d.Text, strings.Join(pieces, "")+"\n") || d.Unread != "" {
			t.Fatalf("%+v", d)
		}
	})
}

var mailLines = rapid.SampledFrom([]string{
	"", "Hello", " folded", "Subject: =?utf-8?q?caf=C3=A9?=", "Subject: =?x?b?!?=", "Content-Transfer-Encoding: base64", "Content-Transfer-Encoding: quoted-printable",
	"Content-Type: multipart/mixed; boundary=b", "Content-Type: text/html", "Content-Type: text/plain; charset=nonsense", "--b", "--b--", "aGVsbG8=", "a=\r", "=ZZ", "   7\tFrom: a",
	"<table><tr><td>a<td>b</tr></td>", "\xff\xfe", ">", "> aGVsbG8=", "> Content-Transfer-Encoding: base64", "> Subject: =?utf-8?q?a?=",
	`{"a": "é\nContent-Transfer-Encoding: base64\n\naGVsbG8=", "b":"=?utf-8?q?a?= \ud83d`,
})

func TestAnyMailGivesTextOrAReason(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(mailLines, 0, 14).Draw(t, "lines"), "\n")
		end := 0
		for _, p := range FindMail(text) {
			if p.Start < end || p.End <= p.Start || p.End > len(text) || sniff(p.Data) != Mail {
				t.Fatalf("passage %d-%d after %d: %q", p.Start, p.End, end, p.Data)
			}
			end = p.End
		}
		if d := inProcess([]byte(text)); !utf8.ValidString(d.Text) || strings.HasPrefix(text, "Hello\n") && !strings.Contains(d.Text, "Hello") && d.Unread == "" {
			t.Fatalf("%+v", d)
		}
	})
}

func TestADamagedDocumentIsReadOrUnread(t *testing.T) {
	const words = "the whole sentence"
	whole := pack([]string{"[Content_Types].xml", "word/document.xml"}, func(string) string { return "<w:p><w:t>" + words + "</w:t></w:p>" })
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Clone(whole)
		data[rapid.IntRange(4, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		data = data[:len(data)-rapid.SampledFrom([]int{0, 0, 0, 30}).Draw(t, "cut")]
		if d := inProcess(data); d.Unread == "" && !strings.Contains(d.Text, words) {
			t.Fatalf("it counts as read: %+v", d)
		}
	})
}

func TestCellsShowWhatTheirNumbersMean(t *testing.T) {
	for want, c := range map[string]struct {
		n    float64
		code string
	}{
		"1984-03-12": {30753, `[$-409]d\-mmm\-yy;@`}, "1984-03-12 12:00:00": {30753.5, "yyyy-mm-dd h:mm"}, "06:00:00": {0.25, "h:mm"},
		"019-09-9999": {19099999, `000\-00\-0000`}, "(415) 555-2671": {4155552671, `"("000") "000-0000`}, "4111111111111111": {4.111111111111111e15, "0.00E+00"},
		"€8400.00": {8400, `#,##0.00\ [$€-407]`}, "7%": {0.07, "0%"}, "0.333333333333": {1.0 / 3, "General"}, "3": {3, `0 "days"`},
	} {
		if got := formatNumber(c.n, c.code, false); got != want {
			t.Errorf("%v as %s: got %s, want %s", c.n, c.code, got, want)
		}
	}
}

func TestAFileThatOutgrowsItsWorkerIsUnread(t *testing.T) {
	// The cell stands for 256 copies of itself, which fill all that the worker may hold.
	part := `<table-row><table-cell number-columns-repeated="256">` + strings.Repeat("x", maxText-1) + `</table-cell></table-row>`
	file := pack([]string{"META-INF/manifest.xml", "content.xml"}, func(string) string { return part })
	if d := read(t, NewReader(Options{Timeout: time.Hour}), file); d.Unread != crashed {
		t.Errorf("unread because %q", d.Unread)
	}
}

package proxy_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-proxy/sluice/internal/demo"
)

const payslip = "Payslip for November 2026\nEmployee: Maria Gonzalez\nGross pay: $8,400.00\nFederal tax: $1,680.00\nNet pay: $6,720.00"

func pdf(pages ...string) string { return string(demo.PDF(pages...)) }

func TestValuesAreFoundWhereverAFileKeepsThem(t *testing.T) {
	r := newRig(t, "")
	const rows = "Name\tDate of birth\tPhone\tCity|Wei Zhang\t1984-03-12\t4155552671\tLeeds"
	for name, want := range map[string]struct{ places, text string }{
		"letter.docx":  {"split comment deleted inserted header footer author", rows},
		"letter.odt":   {"split comment deleted inserted header footer author", rows},
		"letter.pdf":   {"split header footer author", rows},
		"chromium.pdf": {"split alt", rows + "|Größer → ("},
		"revised.pdf":  {"earlier", "Only in an earlier revision"},
		"form.pdf":     {"field comment link bookmark author custom hidden", rows},
		"people.xlsx":  {"comment header hidden filter", rows + "|378282246310005"},
		"people.ods":   {"comment header hidden", rows + "|378282246310005"},
		"talk.pptx":    {"slide notes", "Write to"},
		"talk.odp":     {"slide notes", "Write to"},
		"mail.eml":     {"sender subject wrapped html slide epilogue", "Grüße an"},
		"all.zip":      {"wrapped notes split", rows},
	} {
		t.Run(name, func(t *testing.T) {
			resp := r.attach(written(t, name))
			equal(t, "outcome", resp.outcome(), "200 S2 Converted=1")
			sent, answer := string(last(t, r.openai).Body), resp.get("choices.0.message.content").Str
			lacks(t, sent, "file_data", "example.org", "Wei Zhang", "1984-03-12", "4155552671", "378282246310005", "1111 ")
			holds(t, answer, strings.Split(want.text, "|")...) // the cloud echoes, so this was restored
			for place := range strings.FieldsSeq(want.places) {
				holds(t, answer, place+"@example.org")
			}
		})
	}
}

func TestAHarmlessFileGoesOnByteForByte(t *testing.T) {
	r := newRig(t, "privacy: {unscannable: block}")
	for _, name := range []string{"harmless.docx", "harmless.odt", "harmless.pdf", "retitled.pdf", "harmless.png", "nowhere.jpg"} {
		body := encode(withParts(filePart(written(t, name))))
		equal(t, name, r.post(chatPath, body).outcome(), "200 S1")
		equal(t, name, string(last(t, r.openai).Body) == body, true)
		equal(t, name, r.upload(name, written(t, name)).outcome(), "200 S1")
		equal(t, name, strings.Contains(string(last(t, r.openai).Body), written(t, name)), true)
	}
}

// places are where a PDF can stand, and where its text is then expected.
var places = map[string]struct {
	path     string
	request  func(content string) obj
	text, as string
}{
	"chat": {chatPath, func(c string) obj { return withParts(filePart(c)) }, "messages.@reverse.0.content.0", `"type":"text"`},
	"responses": {"/v1/responses", func(c string) obj {
		return obj{"model": "m", "input": list{obj{"role": "user", "content": list{obj{"type": "input_file", "filename": email + ".pdf", "file_data": b64(c)}}}}}
	}, "input.0.content.0", `"type":"input_text"`},
	"a function's output": {"/v1/responses", func(c string) obj {
		return obj{"model": "m", "input": list{
			user("read it"), obj{"type": "function_call", "call_id": "c", "name": "read", "arguments": "{}"},
			obj{"type": "function_call_output", "call_id": "c", "output": list{obj{"type": "input_file", "filename": "a.pdf", "file_data": "data:application/pdf;base64," + b64(c)}}},
		}}
	}, "input.2.output.0", `"type":"input_text"`},
	"messages": {"/v1/messages", func(c string) obj { return withParts(document(c)) }, "messages.0.content.0", `"source":{"type":"text","media_type":"text/plain"`},
	"a tool's result": {"/v1/messages", func(c string) obj {
		return obj{"model": "m", "max_tokens": 99, "messages": list{
			user("read it"), obj{"role": "assistant", "content": list{obj{"type": "tool_use", "id": "c", "name": "Read", "input": obj{"file_path": "/tmp/a.pdf"}}}},
			obj{"role": "user", "content": list{obj{"type": "tool_result", "tool_use_id": "c", "content": list{document(c)}}}},
		}}
	}, "messages.2.content.0.content.0", `"cache_control":{"type":"ephemeral"}`},
}

func document(content string) obj {
	return obj{
		"type": "document", "title": "From " + email, "citations": obj{"enabled": true}, "cache_control": obj{"type": "ephemeral"},
		"source": obj{"type": "base64", "media_type": "application/pdf", "data": b64(content)},
	}
}

func TestAFileIsReadWhereverItStands(t *testing.T) {
	for name, place := range places {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "")
			cloud, personal := r.openai, pdf("Charge "+card+" today.")
			if place.path == "/v1/messages" {
				cloud = r.anthropic
			}
			equal(t, "S2", r.post(place.path, place.request(personal)).outcome(), "200 S2 Converted=1")
			first := last(t, cloud)
			holds(t, first.Get(place.text).Raw, place.as, "Charge [REDACTED:CARD:")
			r.post(place.path, place.request(personal))
			equal(t, "sent again", string(last(t, cloud).Body), string(first.Body))

			for _, private := range []string{pdf(payslip), payslip} {
				equal(t, "S3", r.post(place.path, place.request(private)).outcome(), "200 S3 Converted=1")
				holds(t, string(last(t, r.home).Body), "Net pay: $6,720.00")
				lacks(t, string(last(t, r.home).Body), b64(private)[:40])
			}
			equal(t, "requests to the cloud", len(cloud.Requests()), 2)
			lacks(t, r.cloudSaw(), card, email, b64(personal)[:40])
		})
	}
}

func TestAnUploadIsConvertedOrRefused(t *testing.T) {
	r := newRig(t, "")
	equal(t, "S2", r.upload("a.pdf", pdf("Write to "+email)).outcome(), "200 S2 Converted=1")
	holds(t, string(last(t, r.openai).Body), `filename="a.pdf.txt"`, "Content-Type: text/plain\r\n", "Write to [REDACTED:EMAIL:", "user_data")
	refused := r.upload("a.pdf", pdf(payslip))
	equal(t, "S3", refused.outcome(), "403 S3")
	holds(t, refused.body, "PAYROLL")
	line := encode(obj{"custom_id": "1", "body": withParts(filePart(pdf("Charge " + card)))})
	equal(t, "in a batch", r.upload("batch.jsonl", line+"\n").outcome(), "200 S2 Converted=1")
	holds(t, string(last(t, r.openai).Body), "Charge [REDACTED:CARD:")
	lacks(t, r.cloudSaw(), "%PDF", "file_data", email, "Gonzalez")
}

func TestTextFilesAsPeopleSaveThem(t *testing.T) {
	r := newRig(t, "")
	save := func(e encoding.Encoding, text string) string {
		saved, err := e.NewEncoder().String(text)
		succeed(t, err)
		return saved
	}
	for name, e := range map[string]encoding.Encoding{
		"Иван Петров": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "王小明": unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "Jürgen Größe": charmap.Windows1252,
	} {
		table := save(e, "name,email\r\n"+name+","+email+"\r\n")
		resp := r.attach(table)
		equal(t, name, resp.outcome(), "200 S2 Converted=1")
		holds(t, resp.get("choices.0.message.content").Str, name+","+email)
		equal(t, name, r.upload("a.csv", table).outcome(), "200 S2 Converted=1")
		holds(t, string(last(t, r.openai).Body), `filename="a.csv"`, ",[REDACTED:EMAIL:")
	}
	lacks(t, r.cloudSaw(), email)
	equal(t, "harmless", r.attach(save(charmap.Windows1252, "café au lait, 3 €")).outcome(), "200 S1")
	for name, undecodable := range map[string]string{
		"Windows-1251": save(charmap.Windows1251, "name\nИван Петров"), "Shift JIS": save(japanese.ShiftJIS, "name\n山田太郎、東京都"),
		"no byte order mark": save(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "name\nИван Петров"), "RTF": `{\rtf1 J\'fcrgen}`,
	} {
		equal(t, name, r.attach(undecodable).outcome(), "200 S1 Unscanned=1")
		equal(t, name, r.upload("a.csv", undecodable).outcome(), "200 S1 Unscanned=1")
	}
}

func TestMailPastedAsText(t *testing.T) {
	r := newRig(t, "")
	mail := "From: =?utf-8?b?" + b64(email) + "?=\nContent-Type: multipart/mixed; boundary=b1\n\n" +
		"--b1\nContent-Transfer-Encoding: quoted-printable\n\nCharge 4111 1111 =\n1111 1111 for the caf=C3=A9.\n" +
		"--b1\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n" + b64(pdf("Ask tom@example.org")) + "\n--b1--\n"
	var numbered strings.Builder
	for i, line := range strings.Split(mail, "\n") {
		fmt.Fprintf(&numbered, "%6d\t%s\n", i+1, line)
	}
	quoted := func(marks string) string {
		return strings.ReplaceAll(marks+strings.ReplaceAll(mail, "\n", "\n"+marks), " \n", "\n")
	}
	for _, pasted := range []string{mail, strings.ReplaceAll(mail, "\n", "\r\n"), numbered.String(), quoted("> "), quoted("> > "), quoted(">>")} {
		resp := r.chat("m", "Sum this up:\n\n"+pasted+"\nBe brief.")
		equal(t, "outcome", resp.outcome(), "200 S2 Converted=3")
		holds(t, resp.get("choices.0.message.content").Str, "Sum this up:", "From: "+email, "Charge "+card+" for the café.", "Ask tom@example.org", "Be brief.")
	}
	lacks(t, r.cloudSaw(), b64(email), "4111", "JVBER", "example.org")

	private := "Content-Transfer-Encoding: base64\n\n" + b64(payslip) + "\n\nIs the tax right?"
	equal(t, "S3", r.chat("m", private).outcome(), "200 S3 Converted=1")
	holds(t, string(last(t, r.home).Body), "Net pay", "Is the tax right?")
	harmless := "Content-Transfer-Encoding: quoted-printable\n\nThe caf=C3=A9 is open."
	equal(t, "S1", r.chat("m", harmless).outcome(), "200 S1")
	equal(t, "S1", last(t, r.openai).Get("messages.0.content").Str, harmless)
}

func TestMailInAJSONStringIsDecodedAndTheJSONStaysValid(t *testing.T) {
	r := newRig(t, "")
	fetched := encode(obj{
		"from": "=?utf-8?b?" + b64(`"café" `+email) + "?=",
		"raw":  "To: é\r\nContent-Transfer-Encoding: base64\r\n\r\n" + b64("Charge \""+card+"\".\nThanks") + "\r\n",
	})
	check := func(where, sent string) {
		t.Helper()
		equal(t, where+": valid", gjson.Valid(sent), true)
		holds(t, gjson.Get(sent, "raw").Str, `Charge "[REDACTED:CARD:`, "\nThanks")
		equal(t, where+": sender", strings.HasPrefix(gjson.Get(sent, "from").Str, `"café" [REDACTED:EMAIL:`), true)
	}
	equal(t, "message", r.chat("m", fetched).outcome(), "200 S2 Converted=2")
	check("message", last(t, r.openai).Get("messages.@reverse.0.content").Str)
	r.chat("m", "Result: "+fetched)
	check("after a label", strings.TrimPrefix(last(t, r.openai).Get("messages.@reverse.0.content").Str, "Result: "))
	r.chat("m", encode(obj{"output": fetched}))
	check("nested", gjson.Get(last(t, r.openai).Get("messages.@reverse.0.content").Str, "output").Str)
	equal(t, "attached", r.attach(fetched).outcome(), "200 S2 Converted=1")
	_, attached, _ := strings.Cut(last(t, r.openai).Get("messages.@reverse.0.content.0.text").Str, "\n")
	check("attached", attached)

	row := encode(obj{"raw": gjson.Get(fetched, "raw").Str}) + "\n"
	equal(t, "rows", r.upload("a.jsonl", row+row).outcome(), "200 S2 Converted=2")
	holds(t, string(last(t, r.openai).Body), `filename="a.jsonl"`, `Charge \"[REDACTED:CARD:`)
}

func TestWhatAnImageOrATextHoldsBesidesItsWordsIsReadOrReported(t *testing.T) {
	r := newRig(t, "")
	for _, name := range []string{"commented.jpg", "credited.jpg"} {
		equal(t, name, r.upload(name, written(t, name)).outcome(), "200 S2 Converted=1")
	}
	lacks(t, r.cloudSaw(), "example.org")
	for content, why := range map[string]string{
		written(t, "located.jpg"): "GPS",
		written(t, "located.png"): "GPS",
		`<img src="data:image/png;base64,` + b64(written(t, "contact.png")) + `">`:          "encoded",
		"BEGIN:VCARD\nFN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=5A=6F=C3=AB\nEND:VCARD\n": "encoded",
	} {
		resp := r.attach(content)
		equal(t, why, resp.outcome(), "200 S1 Unscanned=1")
		holds(t, resp.Header.Get("X-Sluice-Unscanned-Reason"), why)
	}
	equal(t, "code about images", r.attach(`if data.startswith("iVBORw0KGgo") or data.startswith("/9j/4"): return "this is an image in base64"`).outcome(), "200 S1")
}

func zipped(t *testing.T, content io.Reader) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	entry, err := archive.Create("inner")
	succeed(t, err)
	_, err = io.Copy(entry, content)
	succeed(t, err)
	succeed(t, archive.Close())
	return out.String()
}

func TestWhatCannotBeReadFollowsThePolicy(t *testing.T) {
	nested := "hello"
	for range 6 {
		nested = zipped(t, strings.NewReader(nested))
	}
	var large bytes.Buffer // it only says that it is large, which must be enough to leave it packed
	archive := zip.NewWriter(&large)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "large", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	succeed(t, err)
	succeed(t, archive.Close())
	files := map[string]string{
		"damaged": "%PDF-1.4 ...", "is damaged": strings.TrimSuffix(pdf("cut off"), "%%EOF\n"), "blank": pdf(""),
		"nested": nested, "128 MiB": large.String(), "500 pages": pdf(make([]string, 501)...), "format": "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00",
	}
	for policy, want := range map[string]string{"allow": "200 S1 Unscanned=1", "local": "200 S3 Converted=1 Unscanned=1", "block": "403 S1 Unscanned=1"} {
		r := newRig(t, "privacy: {unscannable: "+policy+"}")
		for why, content := range files {
			resp := r.attach(content)
			equal(t, policy+", "+why, resp.outcome(), want)
			holds(t, resp.Header.Get("X-Sluice-Unscanned-Reason"), why)
		}
		equal(t, policy+": the cloud got them", r.cloudSaw() != "", policy == "allow")
	}
}

func TestWhatWasReadOfAFileStillCounts(t *testing.T) {
	r := newRig(t, "")
	resp := r.attach(pdf(append([]string{email}, make([]string, 500)...)...))
	equal(t, "outcome", resp.outcome(), "200 S2 Converted=1 Unscanned=1")
	holds(t, r.cloudSaw(), "[REDACTED:EMAIL:", "this file is missing")
}

func TestLockedFilesAndPicturesAreUnscannedWithoutTesseract(t *testing.T) {
	written(t, "locked.pdf")
	t.Setenv("PATH", t.TempDir())
	r := newRig(t, "")
	for name, why := range map[string]string{"locked.pdf": "password", "scan.pdf": "Tesseract", "pictured.pdf": "Tesseract", "pictured.docx": "Tesseract", "contact.png": "Tesseract"} {
		resp := r.attach(written(t, name))
		equal(t, name, resp.outcome(), "200 S1 Unscanned=1")
		holds(t, resp.Header.Get("X-Sluice-Unscanned-Reason"), why)
	}
}

func TestUnscannedFilesAreRecorded(t *testing.T) {
	audit := t.TempDir() + "/audit.jsonl"
	r := runWith(t, "audit: {path: '"+audit+"'}\n")
	r.post(chatPath, withParts(filePart("\x00\x01\x02\xff"), obj{"type": "file", "file": obj{"file_id": "file-1"}}, filePart("caf\xe9 "+email)))
	for path, want := range map[string][]string{"/metrics": {"sluice_unscanned_files_total 2", "sluice_converted_files_total 1"}, "/api/state": {`"unscanned":2`}} {
		r.await(path, func() bool { return strings.Contains(r.admin.do(http.MethodGet, path, "").body, want[0]) })
		holds(t, r.admin.do(http.MethodGet, path, "").body, want...)
	}
	r.stop()
	holds(t, fileText(t, audit), `"unscanned":2,"converted":1`)
}

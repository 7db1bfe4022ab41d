package extract

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// A pdfFile is an open PDF that is being read.
type pdfFile struct {
	*reading
	lib pdfium.Pdfium
	doc references.FPDF_DOCUMENT
}

func (r *reading) pdf(data []byte) error {
	start := r.text.Len()
	err := r.pdfRevision(data, true)
	r.xmp(data)
	if !bytes.Contains(data[max(len(data)-4096, 0):], []byte("%%EOF")) { // PDFium reads what it can of a file that was cut off, and says nothing
		r.skip(Damaged)
	}
	if err == nil {
		r.earlierRevisions(data, r.text.String()[start:])
	}
	return err
}

// pdfRevision reads a PDF as a viewer shows it. An earlier revision may be blank, as a form is before it is filled in.
func (r *reading) pdfRevision(data []byte, isLatest bool) (err error) {
	var pool pdfium.Pool
	if r.offTheClock(func() { pool, err = loadPDFium() }); err != nil {
		return err
	}
	// Each file gets an instance of its own, so that none can affect how the next is read.
	lib, err := pool.GetInstance(r.Timeout)
	if err != nil {
		return err
	}
	defer lib.Close()
	opened, err := lib.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		r.skip(locked)
	}
	if err != nil {
		return err
	}
	f := pdfFile{r, lib, opened.Document}
	if err = errors.Join(f.allPages(isLatest), f.objects(), f.bookmarks(), f.scripts(), f.xfa(), f.attachments()); err != nil {
		r.skip(Damaged)
	}
	return err
}

// allPages reads the text of every page before any picture, since pictures may use up the time.
func (f pdfFile) allPages(needsContent bool) error {
	count, err := f.lib.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.doc})
	if err != nil {
		return err
	}
	var errs []error
	var scans []scan
	before := f.text.Len()
	for i := 0; i < count.PageCount && !f.stopped(); i++ {
		if f.pages++; f.pages > maxPages {
			f.skip(tooLong)
			break
		}
		if i > 0 {
			f.write("\n")
		}
		s, err := f.page(i)
		if errs = append(errs, err); s.needed {
			scans = append(scans, s)
		}
	}
	if needsContent && len(scans) == 0 && strings.TrimSpace(f.text.String()[before:]) == "" { // PDFium shows a page that it cannot decode as blank
		f.skip(blankPages)
	}
	for _, s := range scans {
		if f.canSee() {
			errs = append(errs, f.scan(s, "Pictures on page "+strconv.Itoa(s.index+1)))
		}
	}
	return errors.Join(errs...)
}

func (f pdfFile) pageAt(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: f.doc, Index: index}}
}

// page reads a page's text, and says whether there is more to see on it.
func (f pdfFile) page(index int) (scan, error) {
	page, s := f.pageAt(index), scan{index: index}
	size, err := f.lib.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return s, err
	}
	chars, err := f.lib.GetPageTextStructured(&requests.GetPageTextStructured{Page: page, Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return s, err
	}
	text := pageText(chars.Chars, size.Width)
	if s.withText = isGarbled(text); !s.withText {
		f.line(text)
	}
	drawn, err := f.annotations(page)
	found, objectsErr := f.survey(page)
	// A page of shapes and no text may have its letters drawn as outlines.
	s.needed = s.withText || drawn || found.pictures || found.shapes > 0 && text == "" || found.shapes > manyShapes
	return s, errors.Join(err, objectsErr)
}

// xmp reads the metadata packets in a file's bytes. They are left uncompressed so that they can be found this way.
func (r *reading) xmp(data []byte) {
	const opening, closing = "<rdf:RDF", "</rdf:RDF>"
	for {
		start := bytes.Index(data, []byte(opening))
		if start < 0 || r.stopped() {
			return
		}
		length := bytes.Index(data[start:], []byte(closing))
		if length < 0 {
			return
		}
		out, err := r.readXML(data[start:start+length+len(closing)], true)
		if out.flush(r); err != nil {
			r.skip(Damaged)
		}
		data = data[start+length:]
	}
}

func (f pdfFile) bookmarks() error {
	outline, err := f.lib.GetBookmarks(&requests.GetBookmarks{Document: f.doc})
	if err == nil {
		f.noteBookmarks(outline.Bookmarks)
	}
	return err
}

func (f pdfFile) noteBookmarks(bookmarks []responses.GetBookmarksBookmark) {
	for _, b := range bookmarks {
		f.note("Bookmark", b.Title)
		f.noteBookmarks(b.Children)
	}
}

func (f pdfFile) scripts() error {
	found, err := f.lib.GetJavaScriptActions(&requests.GetJavaScriptActions{Document: f.doc})
	if err != nil {
		return err
	}
	for _, action := range found.JavaScriptActions {
		f.note("Script", action.Script)
	}
	return nil
}

// xfa reads what was typed into a form of Adobe's XML kind, which is on no page.
func (f pdfFile) xfa() error {
	packets, err := f.lib.FPDF_GetXFAPacketCount(&requests.FPDF_GetXFAPacketCount{Document: f.doc})
	if err != nil {
		return err
	}
	for i := range packets.Count {
		packet, err := f.lib.FPDF_GetXFAPacketContent(&requests.FPDF_GetXFAPacketContent{Document: f.doc, Index: i})
		if err != nil {
			return err
		}
		if start := bytes.Index(packet.Content, []byte("<xfa:datasets")); start >= 0 {
			out, _ := f.readXML(packet.Content[start:], true) // a packet is cut from a larger document, so its end need not parse
			out.flush(f.reading)
		}
	}
	return nil
}

func (f pdfFile) attachments() error {
	count, err := f.lib.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.doc})
	for i := 0; err == nil && i < count.AttachmentCount && !f.stopped(); i++ {
		var found *responses.FPDFDoc_GetAttachment
		if found, err = f.lib.FPDFDoc_GetAttachment(&requests.FPDFDoc_GetAttachment{Document: f.doc, Index: i}); err == nil {
			err = f.embedded(found.Attachment)
		}
	}
	return err
}

func (f pdfFile) embedded(attachment references.FPDF_ATTACHMENT) error {
	name, err := f.lib.FPDFAttachment_GetName(&requests.FPDFAttachment_GetName{Attachment: attachment})
	if err != nil {
		return err
	}
	file, err := f.lib.FPDFAttachment_GetFile(&requests.FPDFAttachment_GetFile{Attachment: attachment})
	if err == nil && f.count(len(file.Contents)) {
		f.attachment(name.Name, file.Contents)
	}
	return err
}

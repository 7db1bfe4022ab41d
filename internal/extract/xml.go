package extract

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/charset"
)

// maxElementDepth is far more than any program writes.
const maxElementDepth = 500

// xmlRole knows the elements of the Office and OpenDocument formats by their local names, on
// which these do not disagree. The text of an element that it does not know is read too.
func xmlRole(name string) (r role, label string) {
	switch name {
	case "p", "h", "text", "v", "comment", "threadedComment", "formula", "formula1", "definedName", "title", "desc",
		"oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter", "region-left", "region-center", "region-right":
		return paragraph, ""
	case "br", "cr", "line-break":
		return lineBreak, ""
	case "tab", "ptab":
		return tab, ""
	case "s":
		return space, ""
	case "tc", "table-cell", "covered-table-cell":
		return cell, ""
	case "tr", "table-row":
		return tableRow, ""
	case "del", "moveFrom", "deletion":
		return aside, "Deleted"
	case "annotation":
		return aside, "Comment"
	case "note", "rt", "rPh":
		return aside, "Note"
	case "instrText", "delInstrText", "f":
		return aside, "Formula"
	case "creator", "author", "initial-creator", "lastModifiedBy", "creator-initials":
		return aside, "Author"
	}
	return inline, ""
}

// isSetting reports whether an element's text is a measure, a time stamp or a program's name. Such numbers can pass for an IP address or a phone's.
func isSetting(name xml.Name) bool {
	switch name.Local {
	case "col", "row":
		return strings.HasSuffix(name.Space, "spreadsheetDrawing")
	case "date":
		return strings.Contains(name.Space, "purl.org/dc")
	case "posOffset", "align", "pctWidth", "pctHeight", "colOff", "rowOff", "ClientData", "formatCode", "tableStyleId", "attrName", "sqref",
		"tabs", "number-style", "date-style", "time-style", "currency-style", "percentage-style", "note-citation",
		"created", "modified", "lastPrinted", "creation-date", "print-date", "revision", "editing-cycles", "editing-duration", "generator", "language",
		"Application", "AppVersion", "TotalTime", "Pages", "Words", "Characters", "CharactersWithSpaces", "Lines", "Paragraphs", "Slides", "Notes",
		"HiddenSlides", "MMClips", "DocSecurity", "ScaleCrop", "LinksUpToDate", "SharedDoc", "HyperlinksChanged", "HeadingPairs", "PresentationFormat",
		"CreateDate", "ModifyDate", "MetadataDate", "CreatorTool", "Producer", "PDFVersion", "DocumentID", "InstanceID", "OriginalDocumentID", "History", "DerivedFrom", "format", "Thumbnails":
		return true
	}
	return false
}

// attributeLabel names the attributes that hold a user's words. It returns "" for the others.
func attributeLabel(element string, a xml.Attr) string {
	switch name := a.Name.Local; {
	case name == "author", name == "userId", name == "userName", name == "displayName" && element == "person", name == "name" && (element == "cmAuthor" || element == "author"):
		return "Author"
	case name == "descr", name == "title", name == "alt", name == "tooltip", name == "prompt", name == "string" && element == "textpath":
		return "Description"
	case name == "href" || name == "Target":
		if strings.ContainsAny(a.Value, ":@") { // not a part of the same file
			return "Link"
		}
	case name == "instr", name == "string-value", name == "current-value", name == "displayText", name == "connection",
		name == "val" && (element == "docVar" || element == "default" || element == "filter" || element == "customFilter"),
		name == "v" && (element == "s" || element == "n"), name == "error", holdsMailbox(a.Value):
		return "Value"
	}
	return ""
}

// holdsMailbox tells an email address from the other uses of @ in attributes, such as a shape's path m@4@5.
func holdsMailbox(value string) bool {
	_, domain, _ := strings.Cut(value, "@")
	_, ending, _ := strings.Cut(domain, ".")
	return ending != "" && unicode.IsLetter(rune(ending[0]))
}

// isProperty reports whether an attribute in a list of properties holds one. XMP may be written so, and so may an
// application's own data.
func isProperty(e xml.StartElement, a xml.Attr) bool {
	switch {
	case a.Name.Space == "xmlns", a.Name.Local == "xmlns", isSetting(a.Name) && a.Name.Space != "", inNamespace(a.Name, "w3.org"):
		return false
	case a.Name.Local == latitude, inNamespace(a.Name, "purl.org/dc", "adobe.com/pdf", "adobe.com/photoshop", "/rights/", "iptc.org", "/regions/", "microsoft.com/photo"):
		return true
	}
	return !isAboutFile(e) && !inNamespace(e.Name, "w3.org", "microsoft.com", "xfa.org")
}

func inNamespace(name xml.Name, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name.Space, part) })
}

// readXML lays out a part's text. In a list of properties, each text is noted under its element's name.
// After an error, or at a limit, it returns what came before.
func (r *reading) readXML(data []byte, properties bool) (*layout, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	out, x := new(layout), xmlPath{}
	for tokens, size := 1, 0; ; tokens++ {
		if size > maxText {
			r.skip(tooLong)
		}
		if size > maxText || tokens%4096 == 0 && r.stopped() {
			return out, nil
		}
		token, err := decoder.Token()
		if err == io.EOF { //nolint:errorlint // the decoder returns it as it is
			return out, nil
		} else if err != nil {
			return out, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			// Cells of a workbook have been read already, with their formats.
			if isSetting(token.Name) && (!properties || isAboutFile(token)) || token.Name.Local == "sheetData" && x.parent() == "worksheet" {
				if err := decoder.Skip(); err != nil {
					return out, err
				}
				continue
			}
			if x = append(x, token); len(x) > maxElementDepth {
				return out, errors.New("the elements are nested too deep")
			}
			openElement(out, token, properties)
		case xml.EndElement:
			if closed, _ := xmlRole(token.Name.Local); !properties {
				out.close(closed)
				repeatCell(out, x[len(x)-1], closed)
			}
			x = x[:len(x)-1]
		case xml.CharData:
			if text := string(token); properties {
				out.note(x.label(), text)
			} else if strings.TrimSpace(text) != "" || !strings.Contains(text, "\n") { // not the file's own indentation
				out.text(text)
				size += len(text)
			}
		}
	}
}

func openElement(out *layout, e xml.StartElement, properties bool) {
	for _, a := range e.Attr {
		if label := attributeLabel(e.Name.Local, a); label != "" {
			out.note(label, a.Value)
		} else if properties && isProperty(e, a) {
			_, label = xmlRole(a.Name.Local)
			out.note(cmp.Or(label, a.Name.Local), a.Value)
		}
	}
	switch r, label := xmlRole(e.Name.Local); {
	case properties:
	case e.Name.Local == "noBreakHyphen":
		out.text("-")
	case e.Name.Local == "table" && attribute(e, "name") != "":
		out.line("[" + attribute(e, "name") + "]")
	default:
		out.open(r, label)
	}
}

// repeatCell spells out OpenDocument's shorthand for equal cells side by side, so that later ones stay under their headings.
func repeatCell(out *layout, e xml.StartElement, r role) {
	if f := out.top(); r == cell && len(f.cells) > 0 {
		if n, _ := strconv.Atoi(attribute(e, "number-columns-repeated")); n > 1 && n <= widestTable {
			f.cells = append(f.cells, slices.Repeat(f.cells[len(f.cells)-1:], n-1)...)
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// An xmlPath lists the elements that are open, the innermost last.
type xmlPath []xml.StartElement

func (x xmlPath) parent() string {
	if len(x) == 0 {
		return ""
	}
	return x[len(x)-1].Name.Local
}

// isAboutFile tells the properties that programs write from a form's own fields, which may have any name.
func isAboutFile(e xml.StartElement) bool {
	return inNamespace(e.Name, "openxmlformats.org", "purl.org/dc", "opendocument", "ns.adobe.com")
}

// label names the property whose value is being read.
func (x xmlPath) label() string {
	for _, e := range slices.Backward(x[max(len(x)-4, 0):]) {
		switch name := e.Name.Local; name {
		case "li", "Seq", "Alt", "Bag", "lpwstr", "lpstr", "vector": // these only wrap a value
		default:
			_, label := xmlRole(name)
			return cmp.Or(label, attribute(e, "name"), name)
		}
	}
	return "Value"
}

package extract

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"strconv"
	"strings"
)

// Workbooks are read here and not by excelize, whose tables take 1.3 MB and 2 ms at every start, files or no files.

// A workbook holds what an Excel file's sheets refer to. The tags name the elements of its XML parts.
type workbook struct {
	Sheets []struct {
		Name string `xml:"name,attr"`
		Link string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Calendar struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Links []struct {
		ID     string `xml:"Id,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
	Strings []richText `xml:"si"`
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`

	codes map[int]string // of formats, by id
	used  map[int]bool   // of Strings
}

type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (t richText) String() string {
	return strings.ReplaceAll(t.Text+strings.Join(t.Runs, ""), "_x000D_", "")
}

type sheetCell struct {
	Place   string   `xml:"r,attr"` // such as C7
	Type    string   `xml:"t,attr"`
	Style   int      `xml:"s,attr"`
	Value   string   `xml:"v"`
	Inline  richText `xml:"is"`
	Formula string   `xml:"f"`
}

// workbook reads the cells of every sheet, hidden or not.
func (r *reading) workbook(parts []*zip.File) {
	book := &workbook{codes: builtinFormats(), used: map[int]bool{}}
	for _, f := range parts {
		switch f.Name {
		case "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sharedStrings.xml", "xl/styles.xml":
			if xml.Unmarshal(r.entry(f), book) != nil {
				r.skip(Damaged)
			}
		}
	}
	for _, format := range book.Formats {
		book.codes[format.ID] = format.Code
	}
	names := book.sheetNames()
	for _, f := range parts {
		if isSheet(f.Name) && !r.stopped() {
			r.heading("Sheet: " + names[path.Base(f.Name)])
			content := r.entry(f)
			if r.sheet(book, content) != nil {
				r.skip(Damaged)
			}
			r.officePart(f.Name, withoutCells(content))
		}
	}
	for i, text := range book.Strings {
		if !book.used[i] {
			r.note("In no cell", text.String())
		}
	}
}

func isSheet(name string) bool {
	return strings.HasPrefix(name, "xl/worksheets/") && path.Ext(name) == ".xml"
}

// withoutCells leaves what stands around a sheet's cells, such as its header. That saves parsing them twice.
func withoutCells(sheet []byte) []byte {
	before, rest, opened := bytes.Cut(sheet, []byte("<sheetData>"))
	_, after, closed := bytes.Cut(rest, []byte("</sheetData>"))
	if !opened || !closed {
		return sheet
	}
	return append(before, after...)
}

// sheetNames maps each sheet's file to its name.
func (b *workbook) sheetNames() map[string]string {
	files, names := map[string]string{}, map[string]string{}
	for _, link := range b.Links {
		files[link.ID] = path.Base(link.Target)
	}
	for _, sheet := range b.Sheets {
		names[files[sheet.Link]] = sheet.Name
	}
	return names
}

func (r *reading) sheet(book *workbook, content []byte) error {
	var around layout
	defer around.flush(r)
	for decoder, width := xml.NewDecoder(bytes.NewReader(content)), 0; ; {
		token, err := decoder.Token()
		if err == io.EOF { //nolint:errorlint // the decoder returns it as it is
			return nil
		} else if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "row" {
			continue
		}
		var stored struct {
			Cells []sheetCell `xml:"c"`
		}
		if err := decoder.DecodeElement(&stored, &start); err != nil || r.stopped() {
			return err
		}
		cells := make([]string, 0, width)
		for _, c := range stored.Cells {
			if text := book.show(c); text != "" {
				cells = append(append(cells, make([]string, max(column(c.Place)-len(cells), 0))...), text)
			} else if c.Place == "" {
				cells = append(cells, "")
			}
			if c.Value != "" && strings.Contains(c.Formula, `"`) { // it holds text that its result need not show
				around.note("Formula", c.Formula)
			}
		}
		width = max(width, min(len(cells), widestTable))
		r.line(row(append(cells, make([]string, max(width-len(cells), 0))...)))
	}
}

// column counts from 0. Past widestTable, empty cells are no longer spelled out.
func column(place string) int {
	n := 0
	for i := 0; i < min(len(place), 3) && place[i] >= 'A' && place[i] <= 'Z'; i++ {
		n = 26*n + int(place[i]-'A') + 1
	}
	return min(n-1, widestTable)
}

// show returns a cell's text.
func (b *workbook) show(c sheetCell) string {
	switch c.Type {
	case "s":
		if i, err := strconv.Atoi(c.Value); err == nil && i >= 0 && i < len(b.Strings) {
			b.used[i] = true
			return b.Strings[i].String()
		}
	case "b":
		return map[string]string{"0": "FALSE", "1": "TRUE"}[c.Value]
	case "", "n":
		if n, err := strconv.ParseFloat(c.Value, 64); err == nil {
			code := ""
			if c.Style >= 0 && c.Style < len(b.Styles) {
				code = b.codes[b.Styles[c.Style].Format]
			}
			return formatNumber(n, code, b.Calendar.From1904)
		}
	}
	if text := cmp.Or(c.Inline.String(), c.Value); text != "" || c.Formula == "" {
		return text
	}
	return "=" + c.Formula // no program has worked it out yet
}

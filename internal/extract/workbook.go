package extract

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// workbook reads the cells of every sheet, hidden or not, as Excel shows them.
func (r *reading) workbook(data []byte) {
	// With equal limits, excelize never unpacks to a temporary file.
	room := int64(max(maxExpanded-r.expanded, 1))
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: room, UnzipXMLSizeLimit: room, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		if strings.Contains(err.Error(), "unzip size exceeds") {
			r.skip(tooLarge)
		}
		r.skip(Damaged)
		return
	}
	defer book.Close()
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		r.skip(Damaged)
	}
	for _, name := range sheets {
		r.heading("Sheet: " + name)
		if err := r.sheet(book, name); err != nil {
			r.skip(Damaged)
		}
	}
}

func (r *reading) sheet(book *excelize.File, name string) error {
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer rows.Close()
	for number, width := 1, 0; rows.Next() && !r.stopped(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		} else if len(cells) == 0 {
			width = 0 // another table may follow
			continue
		}
		for column, shown := range cells {
			if strings.Contains(shown, "E+") {
				cells[column] = storedValue(book, name, column+1, number, shown)
			}
		}
		width = max(width, len(cells))
		r.line(row(append(cells, make([]string, width-len(cells))...)))
	}
	return rows.Error()
}

// storedValue returns what a cell holds where its format hides that. A card's number, for one, shows as 4.11111E+15.
func storedValue(book *excelize.File, sheet string, column, row int, shown string) string {
	cell, _ := excelize.CoordinatesToCellName(column, row) // a bad name fails below
	stored, err := book.GetCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	if err != nil {
		return shown
	}
	if n, err := strconv.ParseFloat(stored, 64); err == nil && n < 1e20 && strings.ContainsAny(stored, "Ee") {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return stored
}

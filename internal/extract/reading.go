package extract

import (
	"cmp"
	"io"
	"strings"
	"time"
)

// A reading gathers the text of one file and of the files within it, which share its limits.
type reading struct {
	Options
	allow    func(time.Duration) // tells the parent how long to wait
	deadline time.Time

	text   strings.Builder
	full   bool // the text has reached its limit
	unread string
	words  []Word

	depth, entries, expanded, pages int
	pictures                        map[string]bool // by digest: a logo on every page is read once
	noted                           map[string]bool
	notesEnd                        int // where in text the latest note ends
}

func (r *reading) document(data []byte) Document {
	r.pictures, r.noted = map[string]bool{}, map[string]bool{}
	d := Document{Format: r.file(data)}
	if d.Text, d.Unread = r.text.String(), r.unread; d.Format == Image {
		d.Words = r.words
	}
	return d
}

// file reads a file of any format.
func (r *reading) file(data []byte) (format Format) {
	if r.depth > maxDepth {
		r.skip(tooDeep)
		return Unknown
	}
	r.depth++
	defer func() {
		if r.depth--; recover() != nil {
			r.skip(Damaged)
		}
	}()
	var err error
	switch format = sniff(data); format {
	case Text:
		r.textFile(data)
	case Mail:
		err = r.mail(data)
	case PDF:
		err = r.pdf(data)
	case Zip:
		format, err = r.zip(data)
	case Image:
		err = r.image(data)
	default:
		r.skip(unknown)
	}
	if err != nil {
		r.skip(Damaged)
	}
	return format
}

// attachment reads a file within a file, under its name.
func (r *reading) attachment(name string, data []byte) {
	r.heading("File: " + name)
	r.file(data)
}

// apart returns what read writes, and leaves it out of the text.
func (r *reading) apart(read func()) string {
	text, notesEnd := r.text, r.notesEnd
	defer func() { r.text, r.notesEnd = text, notesEnd }()
	r.text, r.notesEnd = strings.Builder{}, 0
	read()
	return r.text.String()
}

// skip notes that something was not read. The first reason is kept.
func (r *reading) skip(why string) { r.unread = cmp.Or(r.unread, why) }

// stopped reports whether a limit leaves no room for more. Call it only when there is more.
func (r *reading) stopped() bool {
	switch {
	case time.Now().After(r.deadline):
		r.skip(tooSlow)
	case r.full:
	case r.entries > maxEntries || r.expanded > maxExpanded:
		r.skip(tooLarge)
	default:
		return false
	}
	return true
}

// unpack reads an entry of a container. After an error it returns what came before it.
func (r *reading) unpack(entry io.Reader) []byte {
	data, err := io.ReadAll(io.LimitReader(entry, int64(maxExpanded-r.expanded+1)))
	if !r.count(len(data)) {
		return nil
	}
	if err != nil {
		r.skip(Damaged)
	}
	return data
}

// count counts an entry of a container, and reports whether it is within the limits.
func (r *reading) count(size int) bool {
	r.entries, r.expanded = r.entries+1, r.expanded+size
	return !r.stopped()
}

func (r *reading) write(text string) {
	if r.full {
		return
	}
	if room := max(maxText-r.text.Len(), 0); len(text) > room {
		// Cut between lines or words. No detector would know half of a value.
		text = text[:strings.LastIndexAny(text[:room], "\n ")+1]
		r.skip(tooLong)
		r.full = true
	}
	r.text.WriteString(strings.ToValidUTF8(text, "\ufffd"))
}

// line writes text that is not blank, and ends its line.
func (r *reading) line(text string) {
	if strings.TrimSpace(text) != "" {
		r.write(strings.TrimRight(text, " \r\n") + "\n")
	}
}

// pageBreak sets sluice's own labels apart from a file's text. Beside brackets and settings, detection takes a name for a word of code.
const pageBreak = "\f\n"

func (r *reading) heading(title string) {
	if r.text.Len() > 0 {
		r.write("\n")
	}
	r.write("[" + title + "]" + pageBreak)
}

// note writes something that stands beside the text, such as its author, unless it was written before.
func (r *reading) note(label, value string) {
	if line := label + ": " + strings.TrimSpace(value); strings.TrimSpace(value) != "" && !r.noted[line] {
		r.noted[line] = true
		if r.text.Len() > r.notesEnd {
			r.write(pageBreak)
		}
		r.line(line)
		r.notesEnd = r.text.Len()
	}
}

// widestTable is how many empty cells of a row are spelled out. A sheet has thousands of columns.
const widestTable = 256

// row joins a table's cells with tabs, in which form detectors read a column by its heading.
func row(cells []string) string {
	for i, cell := range cells {
		cells[i] = strings.Join(strings.Fields(cell), " ")
	}
	return strings.Join(cells, "\t")
}

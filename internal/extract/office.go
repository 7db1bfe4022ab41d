package extract

import (
	"archive/zip"
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// furniture matches the parts of a document that hold none of its content. A
// thumbnail shows the first page, which is read anyway. Every other part is read.
var furniture = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:mimetype|layout-cache|manifest\.rdf|settings\.xml|\[Content_Types\]\.xml|` +
		`Thumbnails/thumbnail\.png|docProps/thumbnail\.\w+|xl/(?:sharedStrings|calcChain)\.xml|` +
		`(?:word|xl|ppt)/(?:glossary/)?(?:theme/\w+\.xml|printerSettings/\w+\.bin|fonts/[\w.]+|(?:styles|stylesWithEffects|tableStyles|fontTable|numbering)\.xml)|` +
		`Fonts/.+\.[ot]tf)$|/$`)
})

// office reads a Word, Excel, PowerPoint or OpenDocument file, each of which is a zip file of XML parts.
func (r *reading) office(archive *zip.Reader) {
	parts := slices.Clone(archive.File)
	// Within a rank, the shorter name comes first, so that slide2 is before slide10.
	slices.SortStableFunc(parts, func(a, b *zip.File) int {
		return cmp.Or(cmp.Compare(rank(a.Name), rank(b.Name)), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	r.workbook(parts)
	for _, f := range parts {
		if furniture().MatchString(f.Name) || isSheet(f.Name) {
			continue
		}
		if r.stopped() {
			return
		}
		switch content := r.entry(f); {
		case len(content) == 0:
		case f.Name == "META-INF/manifest.xml":
			if bytes.Contains(content, []byte("encryption-data")) {
				r.unread = locked // it explains why the other parts seemed damaged
			}
		case slices.Contains([]string{".xml", ".rels", ".vml", ".rdf"}, path.Ext(f.Name)):
			r.officePart(f.Name, content)
		default:
			r.file(content)
		}
	}
}

// rank puts a document's body before what stands around it.
func rank(name string) int {
	switch {
	case name == "word/document.xml", name == "content.xml", path.Dir(name) == "ppt/slides":
		return 0
	case strings.HasPrefix(name, "docProps/"), name == "meta.xml", strings.HasSuffix(name, ".rels"):
		return 2
	}
	return 1
}

func (r *reading) officePart(name string, content []byte) {
	out, err := r.readXML(content, isProperties(name))
	if err != nil {
		r.skip(Damaged)
	}
	switch body := out.body.text.String(); {
	case strings.TrimSpace(body) == "":
	case strings.HasPrefix(name, "ppt/slideLayouts/"), strings.Contains(name, "Masters/"):
		// Templates repeat the same prompts, but a footer may stand among them.
		out.body.text.Reset()
		for line := range strings.Lines(body) {
			out.note("Template", line)
		}
	case name != "word/document.xml" && name != "content.xml" && !isSheet(name):
		r.heading(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	}
	out.flush(r)
}

// isProperties reports whether a part is a list of named values, not running text.
func isProperties(name string) bool {
	return strings.HasPrefix(name, "docProps/") || strings.HasPrefix(name, "customXml/") || name == "meta.xml"
}

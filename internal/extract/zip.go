package extract

import (
	"archive/zip"
	"bytes"
	"errors"
	"slices"
	"strings"
)

func (r *reading) zip(data []byte) (Format, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to disk
		return Zip, err
	}
	r.note("Comment", archive.Comment)
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "META-INF/manifest.xml" }) {
		r.office(archive)
		return Office, nil
	}
	for _, f := range archive.File {
		if r.stopped() {
			break
		}
		r.heading("File: " + f.Name)
		r.note("Comment", f.Comment)
		if content := r.entry(f); len(content) > 0 && !isFinderData(f.Name) {
			r.file(content)
		}
	}
	return Zip, nil
}

// isFinderData reports whether an entry is one that macOS adds to every zip file.
func isFinderData(name string) bool {
	return strings.HasPrefix(name, "__MACOSX/") && strings.Contains(name, "/._")
}

// entry unpacks an entry. It returns nil for one that cannot be read.
func (r *reading) entry(f *zip.File) []byte {
	const encrypted = 1
	if f.Flags&encrypted != 0 {
		r.skip(locked)
		return nil
	}
	if f.UncompressedSize64 > uint64(max(maxExpanded-r.expanded, 0)) { // the zip reader holds an entry to its stated size
		r.skip(tooLarge)
		return nil
	}
	content, err := f.Open()
	if err != nil {
		r.skip(Damaged)
		return nil
	}
	defer content.Close()
	return r.unpack(content)
}

package detect

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/sluice-proxy/sluice/detect/internal/plain"
	"github.com/sluice-proxy/sluice/detect/internal/rules"
)

// Builtin returns all embedded detection. It spreads a very large text over all cores.
func Builtin() Detector {
	return builtin{chunk: 256 << 10, scan: scan}
}

type builtin struct {
	chunk int
	scan  func(ctx context.Context, text string, from, to int) ([]Finding, error)
}

// The panic's value is left out because it could quote the text.
var errPanic = errors.New("the built-in detector crashed on this text; please report it as a bug")

func (b builtin) Detect(ctx context.Context, text string) ([]Finding, error) {
	decoded, err := plain.Decode(text)
	if err != nil {
		return nil, err
	}
	var found []Finding
	if len(decoded.Text) <= b.chunk {
		found, err = b.scanChunk(ctx, decoded.Text, 0, len(decoded.Text))
	} else {
		found, err = b.scanChunks(ctx, decoded.Text)
	}
	if err != nil {
		return nil, err
	}
	found = keepApart(decoded.Text, found)
	for i := range found {
		f := &found[i]
		f.Start, f.End = decoded.Source(f.Start, f.End)
	}
	if decoded.Text != text {
		found = append(found, encodedCredentials(text)...)
	}
	return ordered(found), nil
}

// encodedCredentials reads URLs and forms as they are written. Once decoded, a "%20" or "%26"
// in a password looks like its end.
func encodedCredentials(text string) (found []Finding) {
	const gaps = " \t\r\n\"\\"
	for end := 0; ; {
		n := strings.IndexByte(text[end:], '%')
		if n < 0 {
			return found
		}
		start := end + strings.LastIndexAny(text[end:end+n], gaps) + 1
		if size := strings.IndexAny(text[end+n:], gaps); size >= 0 {
			end += n + size
		} else {
			end = len(text)
		}
		word := text[start:end]
		if !strings.ContainsAny(word, "=@") {
			continue
		}
		matches, _ := rules.Scan(word)
		for _, m := range matches {
			kind, written := Kind(m.Kind), word[m.Start:m.End]
			if value, _ := plain.Decode(written); (kind == Password || kind == Secret) && value.Text != written && rules.IsValue(value.Text) {
				found = append(found, Finding{kind, start + m.Start, start + m.End, m.Rule})
			}
		}
	}
}

func (b builtin) scanChunks(ctx context.Context, text string) ([]Finding, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	parts := make([][]Finding, (len(text)+b.chunk-1)/b.chunk)
	for i := range parts {
		group.Go(func() (err error) {
			parts[i], err = b.scanChunk(ctx, text, border(text, i*b.chunk), border(text, (i+1)*b.chunk))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(parts...), nil
}

func (b builtin) scanChunk(ctx context.Context, text string, from, to int) (found []Finding, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil {
			err = errPanic
		}
	}()
	return b.scan(ctx, text, from, to)
}

// margin is how far a chunk's border may move to reach the end of a line.
const margin = 2 << 10

// border returns a place at or soon after i to cut text: a line's start, else a word's, else a rune's.
func border(text string, i int) int {
	if i <= 0 || i >= len(text) {
		return min(max(i, 0), len(text))
	}
	ahead := text[i:min(i+margin, len(text))]
	for _, gap := range []string{"\n", " ", `,"`} {
		if n := strings.IndexAny(ahead, gap); n >= 0 {
			return i + n + 1
		}
	}
	for n := 1; n < utf8.UTFMax && i < len(text) && !utf8.RuneStart(text[i]); n++ {
		i++
	}
	return i
}

// scan returns the findings that text[from:to] gives rise to. They may reach outside it.
func scan(ctx context.Context, text string, from, to int) ([]Finding, error) {
	matches, encoded := rules.ScanPart(text, from, to)
	found := make([]Finding, 0, len(matches))
	for _, m := range matches {
		found = append(found, Finding{Kind(m.Kind), m.Start, m.End, m.Rule})
	}
	for _, run := range encoded {
		inside, err := Builtin().Detect(ctx, run.Text)
		if err != nil {
			return nil, err
		}
		// One finding for each kind, since the caller may treat each kind differently.
		first := len(found)
		for _, f := range inside {
			if !slices.ContainsFunc(found[first:], func(g Finding) bool { return g.Kind == f.Kind }) {
				found = append(found, Finding{f.Kind, run.Start, run.End, "base64/" + f.Rule})
			}
		}
	}
	// The models read a margin on each side, for the context of what lies at a border.
	left, right := border(text, from-2*margin), border(text, to+margin)
	for _, f := range learned(text[left:right]) {
		f.Start, f.End = f.Start+left, f.End+left
		if f.Start < to && f.End > from {
			found = append(found, f)
		}
	}
	return found, nil
}

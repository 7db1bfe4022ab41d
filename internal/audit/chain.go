package audit

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"strings"
)

// A Chain appends lines to one log. It is not safe for concurrent use.
type Chain struct {
	path string
	run  string
	// head is the last line written. It is nil until the log has been read.
	head *Head
	// left is the file as this chain left it. If it has changed, another process may have written to it.
	left os.FileInfo
	// pending is what the next line has to say about what came before it.
	pending link
}

// NewChain returns the chain of the log at path. It opens nothing yet.
func NewChain(path string) *Chain { return &Chain{path: path, run: newName()} }

func newName() string { return strings.ToLower(rand.Text()[:10]) }

// Path returns the log's path.
func (c *Chain) Path() string { return c.path }

// NoteLost has the next line say that lines are missing before it.
func (c *Chain) NoteLost(lines int) { c.pending.Lost += lines }

// ErrNoHead says that the lines were written, but the head was not.
var ErrNoHead = errors.New("the file that marks the audit log's end cannot be written")

// Append writes each JSON object as a signed line, and returns how many were written.
func (c *Chain) Append(key *Key, objects [][]byte) (written int, err error) {
	defer func() { c.NoteLost(len(objects) - written) }()
	out, err := openOutput(c.path)
	if err != nil {
		return 0, err
	}
	defer out.close()
	if c.head == nil || !out.isStream() && !out.isAsLeft(c.left) {
		c.resume(key, out)
	}
	if out.endsMidLine() { // a crash or a full disk must not spoil the next line too
		c.pending.AfterCut = true
		if _, err := out.file.WriteString("\n"); err != nil {
			return 0, err
		}
	}
	if out.isFile && out.size == 0 {
		c.pending.First = true
	}

	lines, macs := c.signAll(key, objects, out.isStream())
	if written, err = out.write(lines); written == 0 {
		return 0, err
	}
	if c.pending.First && c.head.Seq > 0 {
		c.head.noteRotation()
	}
	c.head.Run, c.head.Seq, c.head.Last, c.pending = c.run, c.head.Seq+written, macs[written-1], link{}
	if out.isStream() {
		return written, err
	}
	c.left, _ = out.file.Stat() // without it, the next batch reads the log's end again
	// The lines reach the disk first, or a power cut would look like their removal.
	headErr := out.file.Sync()
	if headErr == nil {
		headErr = c.head.write(c.path, key)
	}
	if err == nil && headErr != nil {
		err = fmt.Errorf("%w: %w", ErrNoHead, headErr)
	}
	return written, err
}

// signAll returns the lines that would follow the head, and their macs.
func (c *Chain) signAll(key *Key, objects [][]byte, toStream bool) (lines [][]byte, macs []string) {
	next, prev := c.pending, c.head.Last
	if c.head.Run != c.run {
		next.After = c.head.Run
	}
	for i, object := range objects {
		next.Log, next.Run, next.Seq, next.Prev, next.Key, next.Stream = c.head.Log, c.run, c.head.Seq+1+i, prev, key.id, toStream
		member, _ := json.Marshal(&next) // strings and numbers cannot fail
		line, mac := sign(key.lines, slices.Concat(object[:len(object)-1], []byte(`,"chain":`), member))
		lines, macs = append(lines, append(line, '\n')), append(macs, mac)
		next, prev = link{}, mac
	}
	return lines, macs
}

// resume finds the line that the next one follows. The head file lags behind the log after a crash, and is ahead
// of it after a rotation or a removal. This run's own last line outlasts the removal of both. So the latest counts.
func (c *Chain) resume(key *Key, out *output) {
	var end ending
	if out.isFile {
		end = readEnding(c.path, out.size)
	}
	head := cmp.Or(c.head, new(Head))
	if !out.isStream() {
		if saved := ReadHead(c.path, key); saved != nil && saved.Seq > head.Seq {
			head = saved
		}
	}
	if last := end.last.Link; last != nil && last.Seq > head.Seq {
		if head.Seq > 0 && end.first == head.Seq+1 { // the crash came just after a rotation
			head.noteRotation()
		}
		head.Log, head.Run, head.Seq, head.Last = last.Log, last.Run, last.Seq, end.last.MAC
	}
	if head.Seq == 0 {
		head.Log, c.pending.Unchained = newName(), end.unchained.String()
	}
	c.head, c.pending.AfterCut = head, end.cut
	c.pending.First = end.cut && end.last.Link == nil && end.unchained.lines == 0 // the file's first line was torn
}

// An ending is a file's last chained line, and what follows it.
type ending struct {
	last      chainedLine
	first     int // the number of the file's first line, if that was read
	cut       bool
	unchained digest
}

// readEnding reads the whole file only if there is no chained line near its end.
// It ignores errors: a log may be write-only or spoilt, and new lines must still be written.
func readEnding(path string, size int64) (end ending) {
	file, err := os.Open(path)
	if err != nil {
		return end
	}
	defer file.Close()
	const near = 64 << 10
	for _, from := range []int64{max(0, size-near), 0} {
		end = ending{}
		_ = EachLine(io.NewSectionReader(file, from, size-from), func(_ int, text []byte) error {
			if line, ok := parseChained(text); ok {
				if end = (ending{last: line, first: end.first}); line.Link.First {
					end.first = line.Link.Seq
				}
			} else if IsCut(text) {
				end.cut = true
			} else {
				end.unchained.add(text)
			}
			return nil
		})
		if end.last.Link != nil || from == 0 {
			break
		}
	}
	return end
}

// A digest sums up lines that have no mac.
type digest struct {
	lines int
	hash  hash.Hash
}

func (d *digest) add(text []byte) {
	if d.lines++; d.hash == nil {
		d.hash = sha256.New()
	}
	d.hash.Write(text)
	d.hash.Write([]byte{'\n'})
}

// String is empty if there were no lines.
func (d *digest) String() string {
	if d.lines == 0 {
		return ""
	}
	return hex.EncodeToString(d.hash.Sum(nil))
}

package memory

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

// An index is a replica's copy of what ranking needs of one space. It is built from the records alone,
// so ranking is the same on every database and every replica. It is not safe for concurrent use.
type index struct {
	version  int64
	docs     []doc
	byID     map[string]int32
	postings map[string]*[]int32 // a document stands once for each time that it has the term
	words    map[string][]*[]int32
	latest   map[string]int32 // each session's last document
	profiles []int32
	dead     int
	bytes    int

	// The totals of the current documents: of all, and of those below S3.
	all, clean totals
	embedder   string
	vectors    []vector // by document
	scratch    scratch
}

type totals struct{ docs, length int }

const none = -1

// A doc is a record without its text.
type doc struct {
	id         string
	seq        int64
	prev, next int32 // in its session
	session    int32 // the first document of it
	length     int32
	date       period
	// opening is the postings of its first word, which in a transcript names the speaker.
	opening       *[]int32
	dead, private bool
	asks          bool // it ends in a question, which the next record answers
}

func newIndex(embedder string) *index {
	return &index{byID: map[string]int32{}, postings: map[string]*[]int32{}, words: map[string][]*[]int32{}, latest: map[string]int32{}, embedder: embedder}
}

// apply takes in a record that is new or has changed.
func (x *index) apply(r store.Record) {
	n, known := x.byID[r.ID]
	if known && (r.State != store.Current || x.docs[n].seq != r.Seq) {
		x.remove(n)
		known = false
	}
	if r.State != store.Current {
		return
	}
	if !known {
		n = x.add(r)
	}
	if r.Embedder == x.embedder && x.embedder != "" && x.vectors[n].parts == nil {
		x.vectors[n] = newVector(r.Vector)
		x.bytes += len(r.Vector) * 9 / 8
	}
}

func (x *index) add(r store.Record) int32 {
	const bytesPerDoc, bytesPerPosting = 200, 6
	n := int32(len(x.docs))
	year, month, day := r.Time.Date()
	d := doc{id: r.ID, seq: r.Seq, prev: none, next: none, session: n, private: r.Level >= router.S3, date: period{int16(year), int16(month), int16(day)}}
	d.asks = strings.ContainsAny(r.Text[max(len(r.Text)-80, 0):], "?？؟")
	for run, in := range runs(fold(r.Text)) {
		lists := x.listsOf(run, in)
		for _, list := range lists {
			*list = append(*list, n)
		}
		if d.length == 0 && len(lists) > 0 {
			d.opening = lists[0]
		}
		d.length += int32(len(lists)+1) / 2
		x.bytes += bytesPerPosting * len(lists)
	}
	if r.Session != "" {
		if prev, ok := x.latest[r.Session]; ok {
			d.session = x.docs[prev].session
			for prev != none && x.docs[prev].dead {
				prev = x.docs[prev].prev
			}
			if d.prev = prev; prev != none {
				x.docs[prev].next = n
			}
		}
		x.latest[r.Session] = n
	}
	if r.Kind == Profile {
		x.profiles = append(x.profiles, n)
	}
	if x.embedder != "" {
		x.vectors = append(x.vectors, vector{})
	}
	x.docs, x.byID[r.ID], x.bytes = append(x.docs, d), n, x.bytes+bytesPerDoc
	x.count(&d, 1)
	return n
}

// listsOf returns the postings of a run's terms. Remembering them for each word saves stemming it again.
func (x *index) listsOf(run string, in script) []*[]int32 {
	const bytesPerEntry = 100
	lists, known := x.words[run]
	if known || languages()[0].stops[run] {
		return lists
	}
	for _, t := range termsOf(run, in) {
		list := x.postings[t.text]
		if list == nil {
			list = new([]int32)
			x.postings[strings.Clone(t.text)], x.bytes = list, x.bytes+bytesPerEntry
		}
		lists = append(lists, list)
	}
	if in == spaced {
		x.words[strings.Clone(run)], x.bytes = lists, x.bytes+bytesPerEntry
	}
	return lists
}

// remove leaves a document's postings in place. Searches skip them, and count as if it had never been there.
func (x *index) remove(n int32) {
	d := &x.docs[n]
	if d.prev != none {
		x.docs[d.prev].next = d.next
	}
	if d.next != none {
		x.docs[d.next].prev = d.prev
	}
	d.dead = true
	x.dead++
	x.count(d, -1)
	delete(x.byID, d.id)
}

func (x *index) count(d *doc, sign int) {
	x.all.docs, x.all.length = x.all.docs+sign, x.all.length+sign*int(d.length)
	if !d.private {
		x.clean.docs, x.clean.length = x.clean.docs+sign, x.clean.length+sign*int(d.length)
	}
}

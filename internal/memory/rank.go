package memory

import (
	"math"
	"slices"

	"github.com/sluice-proxy/sluice/internal/store"
)

// Ranking is BM25, in which the words of a record's neighbours count for a part of its own.
const (
	saturation, lengthNorm = 0.8, 0.3
	// What a word counts for in the next record, in the next if its own asks a question, in the one before, and two records away.
	toNext, toAnswer, toPrevious, toSecond = 0.2, 0.6, 0.2, 0.2
	// A word that more records than this have says little about their neighbours, and following it there takes most of a search's time.
	commonWord = 2000
	// sessionWeight is what a word counts for anywhere in the same session.
	sessionWeight = 0.15
	// A record that opens with one of the question's words is about it, or was said by that person.
	openingBoost = 1.4
	// meaningWeight is what a cosine of 1 adds, where the best match by words has 1. A closer neighbour lends meaningNear of its lead.
	meaningWeight, meaningNear = 1.0, 0.4
)

// A query is one search of an index.
type query struct {
	question
	vector  vector
	private bool     // S3 records count too
	except  []string // ids of records that do not
	limit   int
	// minSimilarity, if not 0, asks only for records that are relevant: by their words, or by a cosine of at least this.
	minSimilarity float64
}

// scratch is the memory that searches use again. Its slices have an entry for each document.
type scratch struct {
	visible []bool
	tallies []tally
	counts  []float32
	holders []int32
}

// A tally is what a search has found of one document.
type tally struct {
	score         float32
	matched       float32 // how much of the question it has, in rare words
	words, nearby uint8
	// In a session's first document: the weight of the terms that the session has anywhere, and the number of the latest.
	ofSession    float32
	term         uint8
	opens, dated bool
}

// A search is a query under way.
type search struct {
	*index
	*scratch
	query
	totals
}

// search returns the best records, best first.
func (x *index) search(q query) []store.Match {
	s := search{x, &x.scratch, q, x.clean}
	if q.private {
		s.totals = x.all
	}
	s.begin()
	asked, dated := 0.0, s.matchDates()
	for i, t := range q.terms {
		asked += s.matchTerm(t, uint8(i+1))
	}
	best := float32(math.SmallestNonzeroFloat32)
	for n := range s.tallies {
		t := &s.tallies[n]
		if t.score > 0 {
			t.score += sessionWeight * s.tallies[x.docs[n].session].ofSession
		}
		if t.opens {
			t.score *= openingBoost
		}
		best = max(best, t.score)
	}
	similarities := s.matchMeaning(best)
	// A longer question must share more with a record, though not in proportion: few of its words are its subject.
	enough := float32(0.5 * math.Pow(max(asked-dated, 1), 0.62))
	var matches []store.Match
	for _, n := range s.top(q.limit, func(n int32) bool {
		return q.minSimilarity == 0 || s.tallies[n].matched >= enough || similarities[n] >= q.minSimilarity
	}) {
		t := s.tallies[n]
		matches = append(matches, store.Match{
			ID: x.docs[n].id, Score: rounded(float64(t.score / max(best, 1))), Words: int(t.words), Nearby: int(t.nearby), Date: t.dated, Similarity: rounded(similarities[n]),
		})
	}
	return matches
}

func rounded(score float64) float64 { return math.Round(score*1000) / 1000 }

// begin hides the documents that the query may not see. They then count for nothing, not even as neighbours.
func (s *search) begin() {
	size := len(s.index.docs)
	s.visible, s.tallies, s.counts = slices.Grow(s.visible[:0], size)[:size], slices.Grow(s.tallies[:0], size)[:size], slices.Grow(s.counts[:0], size)[:size]
	clear(s.tallies)
	for n := range s.index.docs {
		d := &s.index.docs[n]
		s.visible[n] = !d.dead && (s.private || !d.private)
	}
	for _, id := range s.except {
		if n, ok := s.byID[id]; ok {
			s.visible[n] = false
		}
	}
}

// rarity is BM25's weight of something that so many records have.
func (s *search) rarity(holders int) float64 {
	return math.Log(1 + (float64(s.totals.docs-holders)+0.5)/(float64(holders)+0.5))
}

// telling says, from 0 to 1, how much it means to share a word that so many records have. In a
// small space every word is a large share of all, so it is judged as if the space were larger.
func (s *search) telling(holders int) float64 {
	const padding, rareShare = 200, 0.01
	return min(math.Log(float64(max(holders, 1))/float64(s.totals.docs+padding))/math.Log(rareShare), 1)
}

// matchTerm adds a term's score to its documents and their neighbours. It returns the term's part of the question.
func (s *search) matchTerm(t term, number uint8) float64 {
	list := s.postings[t.text]
	if list == nil {
		return t.weight
	}
	docs, holders, last := s.index.docs, 0, int32(none)
	for _, n := range *list {
		if s.visible[n] && n != last {
			holders, last = holders+1, n
		}
	}
	part := t.weight * s.telling(holders)
	rarity := float32(t.weight * s.rarity(holders))
	s.holders, last = s.holders[:0], none
	for _, n := range *list {
		if !s.visible[n] {
			continue
		}
		d := &docs[n]
		if tally := &s.tallies[n]; n != last {
			last, tally.opens = n, tally.opens || d.opening == list
			tally.words, tally.nearby, tally.matched = tally.words+1, tally.nearby-1, tally.matched+float32(part)
			if d.asks && s.follows(d.next) { // an answer need not repeat its question
				s.tallies[d.next].matched += float32(part) / 2
			}
		}
		if first := &s.tallies[d.session]; first.term != number {
			first.term, first.ofSession = number, first.ofSession+rarity
		}
		if s.count(n, 1); holders > commonWord {
			continue
		}
		if s.follows(d.next) {
			if d.asks {
				s.count(d.next, toAnswer)
			} else {
				s.count(d.next, toNext)
			}
			s.count(docs[d.next].next, toSecond)
		}
		if s.follows(d.prev) {
			s.count(d.prev, toPrevious)
			s.count(docs[d.prev].prev, toSecond)
		}
	}
	weight := rarity * float32(saturation+1)
	perWord := float32(saturation * lengthNorm * float64(s.totals.docs) / float64(max(s.length, 1)))
	for _, n := range s.holders {
		count, tally := s.counts[n], &s.tallies[n]
		tally.score += weight * count / (count + float32(saturation*(1-lengthNorm)) + perWord*float32(docs[n].length))
		tally.nearby++
		s.counts[n] = 0
	}
	return part
}

func (s *search) follows(n int32) bool { return n != none && s.visible[n] }

func (s *search) count(n int32, share float32) {
	if s.follows(n) {
		if s.counts[n] == 0 {
			s.holders = append(s.holders, n)
		}
		s.counts[n] += share
	}
}

// matchDates treats the question's month and its day as two more words, and returns how many of its words name them.
func (s *search) matchDates() (words float64) {
	if s.period == (period{}) {
		return 0
	}
	var holders [3]int
	for n := range s.index.docs {
		if s.visible[n] {
			holders[s.period.closeness(s.index.docs[n].date)]++
		}
	}
	month := s.rarity(holders[1] + holders[2])
	scores := [3]float64{0, month, (month + s.rarity(holders[2])) * 0.75}
	parts := [3]float64{0, s.telling(holders[1]+holders[2]) / 2, s.telling(holders[2])}
	for n := range s.index.docs {
		if fit := s.period.closeness(s.index.docs[n].date); fit > 0 && s.visible[n] {
			s.tallies[n] = tally{score: float32(scores[fit]), matched: float32(parts[fit]), dated: true}
		}
	}
	return float64(min(s.period.year, 1) + min(s.period.month, 1) + min(s.period.day, 1))
}

// matchMeaning adds the embeddings' part to the scores, of which best is the highest. It returns the cosines that it worked out.
func (s *search) matchMeaning(best float32) map[int32]float64 {
	if s.vector.length == 0 || s.vectors == nil {
		return nil
	}
	const byWords = 100
	cosines := make(map[int32]float64, 2048)
	cosine := func(n int32) float64 {
		if !s.follows(n) {
			return 0
		}
		if _, known := cosines[n]; !known {
			cosines[n] = s.vector.cosine(&s.vectors[n])
		}
		return cosines[n]
	}
	candidates := append(s.nearest(), s.top(byWords, func(int32) bool { return true })...)
	slices.Sort(candidates)
	for _, n := range slices.Compact(candidates) {
		d, own := &s.index.docs[n], cosine(n)
		meaning := own + meaningNear*(max(own, cosine(d.prev), cosine(d.next))-own)
		s.tallies[n].score += max(best, 1) * float32(meaningWeight*max(meaning, 0))
	}
	return cosines
}

// nearest returns the documents whose vectors agree with the query's in the most signs. Exact cosines for all would take too long.
func (s *search) nearest() (nearest []int32) {
	const wanted = 400
	histogram := make([]int, len(s.vector.parts)+1)
	for n := range s.vectors {
		if s.visible[n] && s.vector.comparable(&s.vectors[n]) {
			distance := s.vector.distance(&s.vectors[n])
			histogram[distance]++
			s.counts[n] = float32(distance + 1)
		}
	}
	farthest := 0
	for found := 0; farthest < len(histogram) && found < wanted; farthest++ {
		found += histogram[farthest]
	}
	for n, distance := range s.counts {
		if distance > 0 && int(distance) <= farthest {
			nearest = append(nearest, int32(n))
		}
	}
	clear(s.counts)
	return nearest
}

// top returns the documents with the highest scores among those that are wanted. Of two that are equal, the newer comes first.
func (s *search) top(limit int, wanted func(int32) bool) (best []int32) {
	var floor float32
	for n := int32(len(s.tallies)) - 1; n >= 0; n-- {
		score := s.tallies[n].score
		if score <= floor || !wanted(n) {
			continue
		}
		at := len(best)
		for at > 0 && s.tallies[best[at-1]].score < score {
			at--
		}
		if best = slices.Insert(best, at, n); len(best) >= limit {
			best = best[:limit]
			floor = s.tallies[best[limit-1]].score
		}
	}
	return best
}

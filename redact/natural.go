package redact

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact/internal/standin"
)

// NewNaturalVault returns a vault that gives people, emails, phone numbers, addresses and birth dates realistic stand-ins:
// Margaret Okafor may become Corelette Halverton, and a lone OKAFOR then becomes HALVERTON. Other kinds get markers, and so
// does any value whose stand-in could not be restored exactly.
func NewNaturalVault(key []byte, scope string) *Vault {
	v := NewVault(key, scope)
	v.standIns = standin.New(func(input string) []byte { return v.sum(input, standInAttempt) })
	return v
}

// NewIndexVault returns a natural vault for texts that get no answer in words, such as the inputs of embeddings.
// Since no date in an answer can be taken for one of its stand-ins, it sets no limit on birth dates.
func NewIndexVault(key []byte, scope string) *Vault {
	v := NewNaturalVault(key, scope)
	v.standIns.OneWay = true
	return v
}

// standInAttempt keeps the hashes that pick stand-ins apart from those that markers show.
const standInAttempt = 1<<32 - 1

// Natural reports whether the vault makes stand-ins.
func (v *Vault) Natural() bool { return v != nil && v.standIns != nil }

// A Passage is one of several texts that share a vault, such as the messages of a conversation.
type Passage struct {
	Text     string
	Findings []detect.Finding
	// Order is the passage's place in the conversation. Several may share one.
	Order int
	// ByModel says that a model wrote the text, so that its values may have been restored from stand-ins.
	ByModel bool
}

// A Mention is a part of a value, or the value in another form, that no detector need have found.
type Mention struct {
	detect.Finding
	// Of is the value.
	Of string
}

// Survey picks a natural vault's stand-ins for passages, which are sorted by their Order, and returns the mentions in each.
// Where two stand-ins collide, or one equals other text, the earlier passage wins. So a conversation that
// grows keeps the stand-ins that it had.
func (v *Vault) Survey(passages []Passage) [][]Mention {
	v.surveyed = true
	return v.survey(passages)
}

func (v *Vault) survey(passages []Passage) [][]Mention {
	mentions := make([][]Mention, len(passages))
	if !v.Natural() {
		return mentions
	}
	for _, p := range passages {
		v.standIns.Order = p.Order
		for _, f := range p.Findings {
			v.standIns.Hide(f.Kind, p.Text[f.Start:f.End])
		}
	}
	if v.standIns.Empty() {
		return mentions
	}
	for i, p := range passages {
		v.standIns.Order = p.Order
		v.standIns.Avoid(p.Text)
		rest := p.Findings
		for _, m := range v.standIns.Mentions(p.Text, p.ByModel) {
			for len(rest) > 0 && rest[0].End < m.End {
				rest = rest[1:]
			}
			if len(rest) == 0 || rest[0].Start > m.Start {
				mentions[i] = append(mentions[i], Mention(m))
			}
		}
	}
	return mentions
}

// Replace returns what takes the place of the finding f in text: a stand-in if the vault is natural
// and that would be restored there, and otherwise a marker. value is text[f.Start:f.End] without any escapes.
func (v *Vault) Replace(text string, f detect.Finding, value string) string {
	if !v.Natural() {
		return v.Marker(f.Kind, value)
	}
	standIn, ok := v.standIns.Hide(f.Kind, value)
	if text[f.Start:f.End] != value && jsonscan.EscapeScript(standIn) != standIn { // a kept line break or apostrophe would need its escape back
		ok = false
	}
	// These may begin or end in another kind of character than their stand-ins, which would then run into a neighbour's.
	if (f.Kind == detect.Email || f.Kind == detect.Address) && (!isBorder(text, f.Start) || !isBorder(text, f.End)) {
		ok = false
	}
	// Restoring is the test: it fails where the value is glued to a word, or has an ending that is not known.
	const lastCharacter, longestEnding = 3, 36 // bytes
	before, after := text[max(0, f.Start-lastCharacter):f.Start], text[f.End:min(len(text), f.End+longestEnding)]
	var stream standin.Stream
	if !ok || stream.Push(before+standIn+after, true, standin.Way{Table: v.standIns}) != before+value+after {
		return v.Marker(f.Kind, value)
	}
	if _, counted := v.natural[value]; !counted {
		if v.natural == nil {
			v.natural = map[string]struct{}{}
		}
		v.entries = append(v.entries, Entry{Kind: f.Kind, Value: strings.Clone(value), Marker: standIn})
		v.natural[v.entries[len(v.entries)-1].Value] = struct{}{}
	}
	return standIn
}

// Lookalikes finds the places where text already spells one of the vault's markers or stand-ins, once
// its merged findings are replaced. They must be replaced too, or they would come back as that value.
func (v *Vault) Lookalikes(text string, findings []detect.Finding) []detect.Finding {
	found := v.Literals(text)
	if len(v.natural) == 0 {
		return found
	}
	at := 0
	for _, next := range append(slices.Clip(findings), detect.Finding{Start: len(text)}) {
		for _, f := range v.standIns.Spelled(text[at:next.Start]) {
			found = append(found, detect.Finding{Kind: Literal, Start: at + f.Start, End: at + f.End, Rule: "marker"})
		}
		at = next.End
	}
	return found
}

// MayRestore is a quick test that is true for every text that the vault would change. With isJSON, text is JSON source.
func (v *Vault) MayRestore(text string, isJSON bool) bool {
	if v.Empty() {
		return false
	}
	// An escape can spell any letter of a marker.
	return Mentions(text) || isJSON && strings.Contains(text, `\u00`) || v.hasStandIns() && v.way().MayRestore(text, isJSON)
}

func (v *Vault) hasStandIns() bool { return len(v.natural) > 0 || v.archived != nil }

func (v *Vault) way() standin.Way { return standin.Way{Table: v.standIns, Archive: v.archived} }

// Package complexity estimates how hard a conversation's last request is.
package complexity

// A Tier is a class of work.
type Tier string

// The tiers, from cheap to dear.
const (
	Simple    Tier = "SIMPLE"
	Medium    Tier = "MEDIUM"
	Complex   Tier = "COMPLEX"
	Research  Tier = "RESEARCH"
	Reasoning Tier = "REASONING"
)

// A Message is one text of the conversation. A message of several parts comes as several.
type Message struct {
	User bool // else the assistant's
	Text string
}

// A Conversation is what was said up to the user's last words.
type Conversation struct {
	System   []string
	Messages []Message
	Tools    int // how many are on offer
}

// A Verdict is the classifier's estimate.
type Verdict struct {
	Tier       Tier
	Confidence float64 // in Tier, from 0 to 1
	Score      float64 // how much the request gains from a strong model, from 0 to 1
}

const longSystemPrompt = 2000

// AtLeastFloor raises SIMPLE to MEDIUM where tools or a long system prompt must be handled.
func AtLeastFloor(c Conversation, tier Tier) Tier {
	system := 0
	for _, text := range c.System {
		system += len(text)
	}
	if tier == Simple && (c.Tools > 0 || system >= longSystemPrompt) {
		return Medium
	}
	return tier
}

// Classify estimates the tier by the conversation's length. bias trades cost (-1) against quality (1).
func Classify(c Conversation, bias float64) Verdict {
	size := 0.0
	for _, m := range c.Messages {
		size += float64(len(m.Text))
	}
	v := Verdict{Tier: Medium, Confidence: 0.2, Score: size / (size + 500)}
	if v.Score+bias/4 < 0.1 {
		v.Tier = AtLeastFloor(c, Simple)
	}
	return v
}

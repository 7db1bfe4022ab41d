// Package complexity estimates how hard a conversation's last request is.
package complexity

import (
	_ "embed"
	"math"
	"strings"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// A Tier is a class of work.
type Tier string

// The tiers, the cheapest first.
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

const (
	// A follow-up is traced back through at most this many of the user's turns, and this many messages.
	maxTurns, maxMessages = 6, 64
	// An offer ends with a question, within this many bytes of an answer's end.
	offerBytes = 600
	// Below this probability of a follow-up, earlier turns are not read.
	minFollowUp = 0.05
	// A wrong SIMPLE costs an answer and a wrong MEDIUM only money, so SIMPLE must lead by this factor.
	simpleMargin = 2
	// At bias 1, each step up the ladder multiplies a tier's odds by e to this power.
	biasStrength = 3
	// These constants stretch the usual gains over the score's range without changing their order.
	middleGain, scoreSlope = 0.22, 8
)

//go:embed model.bin
var weights string

// tiers is in the order of the model's classes, and rungs gives each one's height on the ladder of cost.
var (
	tiers = [...]Tier{Simple, Medium, Complex, Research, Reasoning}
	rungs = [...]float64{0, 1, 2, 2, 2}
)

// Classify estimates the work that the user's last words ask for. bias trades cost (-1) against quality (1).
// Its time is bounded, whatever the conversation's size.
func Classify(c Conversation, bias float64) Verdict {
	e := estimate(c.Messages[max(len(c.Messages)-maxMessages, 0):], maxTurns)
	p := e.Classes[:len(tiers)]
	if AtLeastFloor(c, Simple) != Simple {
		p[model.Simple], p[model.Medium] = 0, p[model.Simple]+p[model.Medium]
	}
	best, most := model.Medium, 0.0
	for class := range tiers {
		odds := p[class] * math.Exp(bias*biasStrength*rungs[class])
		if class == model.Simple {
			odds /= simpleMargin
		}
		if odds > most {
			best, most = class, odds
		}
	}
	return Verdict{Tier: tiers[best], Confidence: min(p[best], 1), Score: model.Sigmoid(scoreSlope * (e.Gain - middleGain))}
}

// estimate rates the user's last turn. The more likely that is a mere follow-up, the more weight the earlier turns get.
func estimate(messages []Message, turns int) model.Estimate {
	words, earlier := LastWords(messages)
	if words == "" {
		return model.Estimate{Classes: [model.Classes]float64{model.Simple: 1}}
	}
	e := model.Model(weights).Estimate(words)
	followUp := e.Classes[model.FollowUp]
	e.Classes[model.FollowUp] = 0
	before := e
	if followUp >= minFollowUp && turns > 1 && len(earlier) > 0 {
		before = context(earlier, turns-1)
	} else { // nothing is known of that work, so it is taken to be light
		before.Classes = [model.Classes]float64{model.Simple: 0.45, model.Medium: 0.55}
	}
	for class, p := range before.Classes {
		e.Classes[class] += followUp * p
	}
	e.Gain += followUp * (before.Gain - e.Gain)
	return e
}

// context estimates the work under way: what the user asked for, or what the assistant then offered, whichever is harder.
func context(messages []Message, turns int) model.Estimate {
	asked, last := estimate(messages, turns), messages[len(messages)-1].Text
	closing := last[max(len(last)-offerBytes, 0):]
	if !strings.Contains(closing, "?") && !strings.Contains(closing, "？") {
		return asked
	}
	offered := model.Model(weights).Estimate(closing)
	e := model.Estimate{Gain: max(asked.Gain, offered.Gain)}
	for a := range tiers {
		for o, p := range offered.Classes {
			harder := a
			if o != model.FollowUp && rungs[o] > rungs[a] {
				harder = o
			}
			e.Classes[harder] += asked.Classes[a] * p
		}
	}
	return e
}

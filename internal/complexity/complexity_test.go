package complexity

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

const (
	design = "Design a multi-region order system for 50,000 writes a second, with failover and a migration plan."
	plan   = "I would shard by customer, put a log in front of the database and replicate it. Shall I work that out?"
	proof  = "Prove that every finite subgroup of a field's multiplicative group is cyclic."
	lookUp = "What is the capital of Norway?"

	document = "The gateway forwards each order to one of nine services, which share a replicated cluster. " +
		"A survey of our customers found that most outages begin there. We therefore propose to redesign the architecture " +
		"over three quarters, and to prove its worth in a controlled trial. Costs are set out in the appendix.\n\n"
)

// chat has the user and the assistant speak in turn.
func chat(texts ...string) Conversation {
	var c Conversation
	for i, text := range texts {
		c.Messages = append(c.Messages, Message{User: i%2 == 0, Text: text})
	}
	return c
}

func TestClassifyReadsTheConversation(t *testing.T) {
	long := strings.Repeat(document, 40)
	for name, test := range map[string]struct {
		c    Conversation
		want Tier
	}{
		"nothing said":            {Conversation{}, Simple},
		"agreement":               {chat(design, plan, "yes, do it"), Complex},
		"agreement in Chinese":    {chat("设计一个支撑亿级用户的分布式订单系统", "建议分库分表。要细化吗？", "好，就这么办"), Complex},
		"a chain of follow-ups":   {chat(proof, "First, a lemma.", "go on", "Next, count the orders.", "why is that?"), Reasoning},
		"an offer taken up":       {chat("hi", "Shall I refactor the whole codebase into separate services and migrate every module?", "yes please"), Complex},
		"an adjustment":           {chat(design, plan, "what about using Redis for that?"), Complex},
		"an answer, not an offer": {chat("What is Kafka?", document, "ok"), Simple},
		"a light follow-up":       {chat(lookUp, "Oslo.", "are you sure?"), Simple},
		"thanks":                  {chat(design, plan, "thanks!"), Simple},
		"a fresh easy question":   {chat(design, plan, lookUp), Simple},
		"a fresh hard question":   {chat(lookUp, "Oslo.", proof), Reasoning},
		"a task before its text":  {chat("Translate this into Danish:\n\n" + long), Simple},
		"a task after its text":   {chat(long + "Please translate the text above into Danish."), Simple},
		"a task after many lines": {chat(strings.Repeat("a,1\n", 400) + "\nConvert this to JSON."), Simple},
		"a text to sum up":        {chat("Summarise this for my boss:\n\n" + long), Medium},
		"a tier's word":           {chat("What does the word theorem mean?"), Simple},
		"capitals and CRLF":       {chat("\ufeff" + strings.ToUpper(proof) + "\r\n"), Reasoning},
		"tools":                   {Conversation{Tools: 1, Messages: chat("hi").Messages}, Medium},
		"a long system prompt":    {Conversation{System: []string{long}, Messages: chat("hi").Messages}, Medium},
		"a short system prompt":   {Conversation{System: []string{"Be brief."}, Messages: chat("hi").Messages}, Simple},
		"tools do not lower":      {Conversation{Tools: 9, Messages: chat(proof).Messages}, Reasoning},
	} {
		if got := Classify(test.c, 0); got.Tier != test.want {
			t.Errorf("%s: %+v, want %s", name, got, test.want)
		}
	}
}

func TestScoreRanksByGain(t *testing.T) {
	score := func(texts ...string) float64 { return Classify(chat(texts...), 0).Score }
	rising := []float64{
		score("hello!"), score("Write a poem about rain."), score("Write a Go function that parses a cron line."), score(proof),
	}
	if !slices.IsSorted(rising) {
		t.Errorf("a greeting, a poem, code and a proof score %.2f", rising)
	}
	if hard, light := score(proof, "Shall I?", "yes"), score(lookUp, "Shall I?", "yes"); hard < light+0.3 {
		t.Errorf("a follow-up scores %.2f after a proof and %.2f after a look-up", hard, light)
	}
}

func TestBiasOnlyEverRaisesTheTier(t *testing.T) {
	moved := 0
	for _, p := range heldOut(t) {
		var heights []float64
		for bias := -1.0; bias <= 1; bias += 0.25 {
			heights = append(heights, rungs[slices.Index(tiers[:], Classify(chat(p.Text), bias).Tier)])
		}
		if !slices.IsSorted(heights) {
			t.Errorf("%q: %v", p.Text, heights)
		}
		if heights[0] != heights[len(heights)-1] {
			moved++
		}
	}
	if moved < 50 {
		t.Errorf("the bias moves only %d prompts", moved)
	}
}

func TestAnyTextGetsAVerdict(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "```", ". ", "：", "证", "\xff", "\x00", "1.5", "a ", "<task>", "</task>", "<system-reminder>", "<", "[a:b] ", "# AGENTS.md\n", "yes",
	}))
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), ""), rapid.IntRange(1, 2000).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		v := Classify(chat(rapid.SliceOfN(text, 0, 5).Draw(t, "texts")...), rapid.Float64Range(-1, 1).Draw(t, "bias"))
		if valid := v.Confidence > 0 && v.Confidence <= 1 && v.Score >= 0 && v.Score <= 1; !valid || !slices.Contains(tiers[:], v.Tier) {
			t.Fatalf("%+v", v)
		}
	})
}

func TestClassifyDoesNotAllocate(t *testing.T) {
	c := chat(design, plan, "yes, do it")
	if n := testing.AllocsPerRun(10, func() { Classify(c, 0) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkClassify(b *testing.B) {
	// The prompts differ, so that neither caches nor branch prediction flatter the figure.
	var all strings.Builder
	for _, p := range heldOut(b) {
		all.WriteString(p.Text + " ")
	}
	var kilobytes []Conversation
	for text := range slices.Chunk([]byte(all.String()), 1024) {
		if len(text) == 1024 {
			kilobytes = append(kilobytes, chat(string(text)))
		}
	}
	for _, bench := range []struct {
		name  string
		chats []Conversation
	}{
		{"short", []Conversation{chat(lookUp), chat(design), chat(proof)}},
		{"1KB", kilobytes},
		{"10MB", []Conversation{chat(strings.Repeat(document, 10<<20/len(document)))}},
		{"10MB of tags", []Conversation{chat(strings.Repeat("<system-reminder></a>", 1<<19))}},
		{"10001 messages", []Conversation{chat(append(slices.Repeat([]string{"go on", document}, 5000), "go on")...)}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				Classify(bench.chats[i%len(bench.chats)], 0)
			}
		})
	}
}

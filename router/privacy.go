package router

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sluice-proxy/sluice/detect"
)

// Privacy is the router that runs detectors and turns their findings into a level.
type Privacy struct {
	// Detectors holds each source's detector. A source without one is not read.
	Detectors map[Source]detect.Detector
	// Kinds sets a kind's level, and S1 turns it off. Other kinds are S2.
	Kinds map[detect.Kind]Level
	// Rules sets the level of a rule's findings, whatever their kind.
	Rules map[string]Level
	// Allow lists values that are never findings, in any letter case. A * stands for any characters but white space.
	Allow []string
	// Calls, if set, gives the level that a call's result takes whatever it
	// holds, and the rule that says so. At S2 the whole result is one finding.
	Calls func(Call) (Level, string)
	// CallsContext is used in place of Calls if it is set. It may give up when its context ends.
	CallsContext func(context.Context, Call) (Level, string)
	// Opaque is the level of images, audio and binary files; BlockOpaque refuses them.
	Opaque      Level
	BlockOpaque bool
	// Placeholder reports earlier S3 turns as PrivateTurns, in place of raising the level.
	Placeholder bool
}

// A verdict is one text's level and what gave it that level.
type verdict struct {
	findings []detect.Finding
	level    Level
	kind     detect.Kind
	rule     string
	// private is what is S3 in the text. If it is withheld, the text counts as S2.
	private  []detect.Finding
	withheld bool
}

func (v *verdict) raise(level Level, kind detect.Kind, rule string) {
	if level > max(v.level, S1) {
		v.level, v.kind, v.rule = level, kind, rule
	}
}

// Route reads every text of the request.
func (p *Privacy) Route(ctx context.Context, req *Request) (Decision, error) {
	verdicts, err := p.readAll(ctx, req.Texts)
	if err != nil {
		return Decision{}, err
	}
	d, findings := Decision{Level: S1}, 0
	for _, v := range verdicts {
		findings += len(v.findings)
	}
	d.Findings = slices.Grow(d.Findings, findings)
	private := map[int]bool{}
	for i, v := range verdicts {
		t := &req.Texts[i]
		if t.Opaque && p.BlockOpaque {
			return Decision{Block: true, Reason: "privacy.unscannable blocks the image, audio or file in " + t.place()}, nil
		}
		if p.Placeholder && v.level == S3 && t.Turn > 0 && t.Turn < req.Turn && !private[t.Turn] {
			private[t.Turn], d.PrivateTurns = true, append(d.PrivateTurns, t.Turn)
		}
		for _, f := range v.findings {
			d.Findings = append(d.Findings, Finding{i, f})
		}
		for _, f := range v.private {
			d.Private = append(d.Private, Finding{i, f})
		}
	}
	// What is withheld says more than a value that is hidden, so it gives the reason.
	for i, withheld := 0, false; i < len(verdicts); i++ {
		v, t := &verdicts[i], &req.Texts[i]
		if private[t.Turn] || v.level <= d.Level && (!v.withheld || withheld || d.Level == S3) {
			continue
		}
		d.Level, d.Reason = v.level, strings.TrimSpace(string(v.kind)+" by "+v.rule+" in "+t.place())
		if withheld = v.withheld; withheld {
			d.Reason += ", withheld"
		}
	}
	if len(private) > 0 && d.Level < S3 {
		d.Reason = strings.TrimPrefix(fmt.Sprintf("%s, earlier S3 turns withheld: %d", d.Reason, len(private)), ", ")
	}
	return d, nil
}

// batchBytes is how much text one core reads before another is worth waking.
const batchBytes = 512 << 10

func (p *Privacy) readAll(ctx context.Context, texts []Text) ([]verdict, error) {
	verdicts := make([]verdict, len(texts))
	read := func(from, to int) (err error) {
		// A call is judged once, however many results it has and in whatever order they come.
		ofCalls := map[*Call]verdict{nil: {}}
		for i := from; i < to && err == nil; i++ {
			ofCall, known := ofCalls[texts[i].Call]
			if !known {
				if ofCall = p.judgeCall(ctx, *texts[i].Call); ctx.Err() != nil {
					return ctx.Err()
				}
				ofCalls[texts[i].Call] = ofCall
			}
			verdicts[i], err = p.read(ctx, &texts[i], ofCall)
		}
		return err
	}
	var group *errgroup.Group
	from, size := 0, 0
	for i := range texts {
		if size += len(texts[i].Value); size < batchBytes {
			continue
		}
		if group == nil {
			group = new(errgroup.Group)
			group.SetLimit(runtime.GOMAXPROCS(0))
		}
		start := from
		group.Go(func() (err error) {
			defer func() {
				if recover() != nil {
					err = fmt.Errorf("a detector panicked near %s", texts[start].place())
				}
			}()
			return read(start, i+1)
		})
		from, size = i+1, 0
	}
	err := read(from, len(texts))
	if group != nil {
		err = cmp.Or(group.Wait(), err)
	}
	return verdicts, err
}

func (p *Privacy) judgeCall(ctx context.Context, call Call) (v verdict) {
	if p.CallsContext != nil {
		v.level, v.rule = p.CallsContext(ctx, call)
	} else if p.Calls != nil {
		v.level, v.rule = p.Calls(call)
	}
	return v
}

func (p *Privacy) read(ctx context.Context, t *Text, ofCall verdict) (v verdict, err error) {
	if t.Opaque {
		v.raise(p.Opaque, "", "privacy.unscannable")
	}
	if detector := p.Detectors[t.Source]; detector != nil && t.Value != "" {
		found, err := detector.Detect(ctx, t.Value)
		if err != nil {
			return v, err
		}
		v.findings = p.wanted(t, found)
		for _, f := range v.findings {
			v.raise(p.level(f, t), f.Kind, f.Rule)
		}
	}
	v.raise(ofCall.level, "", ofCall.rule)
	if ofCall.level == S2 && t.Value != "" {
		v.findings = append(slices.Clip(v.findings), detect.Finding{Kind: detect.Custom, End: len(t.Value), Rule: ofCall.rule})
	}
	if v.level == S3 {
		err = p.locate(ctx, t, &v, ofCall.level == S3)
	}
	return v, err
}

// locate notes what is private in a text that is S3, and withholds it if the text allows that.
func (p *Privacy) locate(ctx context.Context, t *Text, v *verdict, byCall bool) error {
	v.private = []detect.Finding{{Kind: v.kind, End: len(t.Value), Rule: v.rule}}
	if t.Withhold == 0 {
		return nil
	}
	if v.level, v.withheld = S2, true; t.Withhold == Whole || byCall || t.Opaque {
		return nil
	}
	isPrivate := func(f detect.Finding) bool { return p.level(f, t) == S3 }
	private := slices.DeleteFunc(slices.Clone(v.findings), func(f detect.Finding) bool { return !isPrivate(f) })
	narrowed := passages(t.Value, private, v.findings)
	// What is left must pass on its own. Otherwise the whole text goes.
	rest := &Text{Value: remainder(t.Value, narrowed), Source: t.Source}
	if strings.TrimSpace(rest.Value) == "" {
		return nil
	}
	found, err := p.Detectors[t.Source].Detect(ctx, rest.Value)
	if !slices.ContainsFunc(p.wanted(rest, found), isPrivate) {
		v.private, v.findings = narrowed, withinPassages(v.findings, narrowed)
	}
	return err
}

func (p *Privacy) level(f detect.Finding, t *Text) Level {
	level := cmp.Or(p.Rules[f.Rule], p.Kinds[f.Kind], S2)
	switch {
	case t.Exempt && (isDocument(f) || f.Rule == PrivateByModel):
		return S1
	case t.Exempt && p.Rules[f.Rule] == 0: // the user's own keywords and patterns keep their level
		return min(level, S2)
	case f.Kind == detect.Password && t.Source != UserMessage:
		// A password in a file that an agent read is a value like any other.
		return min(level, S2)
	}
	return level
}

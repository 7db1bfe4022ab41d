package detect

import (
	"cmp"
	"context"
	"slices"
)

// All returns a detector with the findings of all the given ones. It fails when one of them does.
func All(detectors ...Detector) Detector {
	if len(detectors) == 1 {
		return detectors[0]
	}
	return all(slices.Clone(detectors))
}

type all []Detector

func (a all) Detect(ctx context.Context, text string) ([]Finding, error) {
	var found []Finding
	for _, d := range a {
		more, err := d.Detect(ctx, text)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return ordered(found), nil
}

// Merge returns the findings in order, with those that overlap joined into one that
// covers them all, so that no part of a value is left behind. The longest gives the
// kind and the rule; of equally long ones, the first. The argument is not changed.
func Merge(findings []Finding) []Finding {
	sorted := ordered(slices.Clone(findings))
	merged, longest := sorted[:0], 0
	for _, f := range sorted {
		if len(merged) == 0 || f.Start >= merged[len(merged)-1].End {
			merged, longest = append(merged, f), f.End-f.Start
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		if f.End-f.Start > longest {
			last.Kind, last.Rule, longest = f.Kind, f.Rule, f.End-f.Start
		}
	}
	return merged
}

// ordered sorts findings in place, by start and then longest first, and drops repeats.
func ordered(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	return slices.Compact(findings)
}
